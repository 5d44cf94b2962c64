// The exact engine's function profile, and its partitions.

const profileChoices = {
  scope: 'alone',
  budget: 256 * 1024
};

function chooseInProfile(changes) {
  Object.assign(profileChoices, changes);
  redraw();
}

function mixColumns(usageOf) {
  const part = key => row => usageOf(row)[key] / usageOf(row).instructions || 0;
  const size = (title, key) => numberColumn(title, row => usageOf(row)[key], formatMemory);
  return [
    numberColumn('Calls', row => row.calls),
    numberColumn('Branches', part('branches'), formatShare),
    numberColumn('Vector', part('vector_instructions'), formatShare),
    size('Code', 'code_bytes'),
    size('Stack', 'stack_bytes'),
    size('Data', 'data_bytes'),
  ];
}

function drawFunctionTable(profile) {
  const usageOf = row => row[profileChoices.scope];
  const columns = [
    textColumn('Function', profiledLink, row => row.function),
    shareColumn('Instructions', row => usageOf(row).instructions / profile.instructions),
    ...mixColumns(usageOf),
    numberColumn('Heap', row => usageOf(row).heap_bytes, formatMemory),
  ];
  const scopes = [['alone', 'Alone'], ['with_callees', 'With callees']];
  return card(
      `Functions: ${plural(profile.instructions, 'instruction')}`,
      toggles('Scope', scopes, profileChoices.scope, scope => chooseInProfile({scope})),
      state.ranks ? remark('This view is of all ranks. Write the page with --ranks for some.')
                  : null,
      drawTable(
          {id: 'functions', columns, rows: profile.table, sort: 'Instructions', firstRows: 10}),
      leftOut(profile, 'table', 'function'));
}

function drawPartitions(byBudget) {
  const found = byBudget.find(each => each.budget === profileChoices.budget);
  const callers = row => row.stack.slice(0, -1).reverse().slice(0, 3).map(
      entry => findFunction(entry.function)?.short ?? entry.function);
  const columns = [
    textColumn(
        'Subtree',
        row => [profiledLink(row.stack[row.stack.length - 1]),
                row.stack.length > 1 && html('div.faint', `from ${callers(row).join(', ')}`)]),
    shareColumn('Instructions', row => row.share),
    numberColumn('Needs', row => row.bytes,
                 bytes => meter(bytes / found.budget, formatMemory(bytes))),
    ...mixColumns(row => row),
    textColumn('Also uses', describeNeeds),
  ];
  const rows = found.partitions.filter(
      row => !state.function || row.stack.some(entry => entry.function === state.function));
  const budgets = byBudget.map(each => [each.budget, formatMemory(each.budget)]);
  return card(
      'Partitions: call subtrees that fit a local memory',
      toggles('Budget', budgets, profileChoices.budget, budget => chooseInProfile({budget})),
      found.partitions.length ? drawTable({id: 'partitions', columns, rows, firstRows: 8})
                              : remark('None fits.'),
      leftOut(found, 'partitions', 'partition'));
}

function drawFunctionsView() {
  const {report, functions} = shownRun();
  if (!functions)
    return notMeasured();
  const detail =
      functions.details.find(each => !state.function || each.function === state.function);
  return [
    drawFunctionTable(report.functions),
    detail
        ? drawFunctionDetails(detail, profileChoices.scope)
        : card(
              findFunction(state.function)?.short, null,
              remark(
                  'Only the busiest functions are here in full, and none that was inlined. For another: oddrank report --function NAME')),
    drawPartitions(functions.partitions),
  ];
}

if (MAIN_RUN.report.functions)
  OVERVIEW.figures.push(
      () => [['instructions', formatCount(MAIN_RUN.report.functions.instructions)]]);
addView('functions', 'Functions', DATA.runs.some(run => run.functions), drawFunctionsView);

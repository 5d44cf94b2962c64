// The exact engine's function profile, and its partitions.

viewOptions.scope = 'alone';
viewOptions.budget = 256 * 1024;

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
  const usageOf = row => row[viewOptions.scope];
  const columns = [
    textColumn('Function', profiledLink, row => row.function),
    shareColumn('Instructions', row => usageOf(row).instructions / profile.instructions),
    ...mixColumns(usageOf),
    numberColumn('Heap', row => usageOf(row).heap_bytes, formatMemory),
  ];
  const scopes = [['alone', 'Alone'], ['with_callees', 'With callees']];
  return card(
      `Functions: ${plural(profile.instructions, 'instruction')}`,
      optionToggles('Scope', 'scope', scopes),
      state.ranks ? remark('This view is of all ranks. Write the page with --ranks for some.')
                  : null,
      drawTable(
          {id: 'functions', columns, rows: profile.table, sort: 'Instructions', firstRows: 10}),
      leftOut(profile, 'table', 'function'));
}

function drawPartitions(byBudget) {
  const found = byBudget.find(each => each.budget === viewOptions.budget);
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
    proseColumn('Also uses', describeNeeds),
  ];
  const rows = found.partitions.filter(
      row => !state.function || row.stack.some(entry => entry.function === state.function));
  const budgets = byBudget.map(each => [each.budget, formatMemory(each.budget)]);
  return card('Partitions: call subtrees that fit a local memory',
              optionToggles('Budget', 'budget', budgets),
              found.partitions.length ? drawTable({id: 'partitions', columns, rows, firstRows: 8})
                                      : remark('None fits.'),
              leftOut(found, 'partitions', 'partition'));
}

function drawFunctionsView({report, functions}) {
  const detail =
      functions.details.find(each => !state.function || each.function === state.function);
  return [
    drawFunctionTable(report.functions),
    detail
        ? drawFunctionDetails(detail, viewOptions.scope)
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
if (DIFF?.functions?.length)
  OVERVIEW.cards.push(
      () => drawChangedUsage('functions', 'Changed functions, without their callees', [
        ['instructions', 'Instructions', 'count'],
        ['calls', 'Calls', 'count'],
        ['data_bytes', 'Data', 'bytes'],
        ['heap_bytes', 'Heap', 'bytes'],
        ['stack_bytes', 'Stack', 'bytes'],
      ]));
addMeasuredView('functions', 'Functions', run => run.functions, drawFunctionsView);

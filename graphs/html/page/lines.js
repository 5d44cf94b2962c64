// The chosen function by line, with the source and the callers of one of them.

// The frame that is open; else the heaviest.
viewOptions.line = null;

// A row has a `frame` of the function, the measured `paths` through it, their amounts as a node of
// the call tree has them, and the `weights` of the paths that end in the frame.
function rowsByLine(routine) {
  const rows = new Map();
  const add = (total, self) => (path, value) => {
    const seen = new Set();
    for (let at = path; at; at = callerOf(at)) {
      const frame = frameOf(at);
      if (frame.routine !== routine || seen.has(frame))
        continue;
      seen.add(frame);
      if (!rows.has(frame))
        rows.set(frame, {
          frame,
          paths: new Set(),
          weights: new Map(),
          total: 0,
          self: 0,
          before: 0,
          selfBefore: 0
        });
      const row = rows.get(frame);
      row[total] += value;
      row[self] += at === path ? value : 0;
      row.paths.add(path);
      row.weights.set(at, (row.weights.get(at) ?? 0) + value);
    }
  };
  eachValue(shownRun(), state.metric, add('total', 'self'));
  if (showsDifference())
    eachValue(GOOD_RUN, state.metric, add('before', 'selfBefore'));
  return [...rows.values()];
}

function lineColumns(rows) {
  const most = largest(rows.map(row => row.total));
  if (!showsDifference()) {
    return [
      numberColumn('With callees', row => row.total,
                   value => meter(value / most, formatMetric(value))),
      rows.some(row => row.self) && amountColumn('Self', 'self'),
    ];
  }
  return [
    amountColumn('Good', 'before'),
    amountColumn('Bad', 'total'),
    differenceColumn('Difference', row => row.total, row => row.before),
    changedRanksColumn(row => [changeByRank(state.metric, [...row.paths])]),
  ];
}

function drawLines() {
  const routine = findFunction(state.function), rows = routine ? rowsByLine(routine) : [];
  if (!rows.length)
    return null;
  const isOwnWork = 2 * sum(rows.map(row => row.self)) > sum(rows.map(row => row.total));
  const sort = showsDifference() ? 'Difference' : isOwnWork ? 'Self' : 'With callees';
  const amounts = lineColumns(rows).filter(Boolean),
        weigh = amounts.find(each => each.title === sort).value;
  const open = rows.find(row => row.frame === viewOptions.line) ?? heaviest(rows, weigh);
  const opener = ({frame}) =>
      button(`line:${frame.where}`, frame.where, () => setOption('line', frame),
             {class: 'link where', 'aria-pressed': String(frame === open.frame)});
  const columns = [
    textColumn('Line', opener, row => row.frame.line),
    ...amounts,
    rows.some(row => hasSource(row.frame)) &&
        textColumn('Source', ({frame}) => html('code', frame.source?.lines[frame.line])),
  ];
  const hasLines = rows.some(row => row.frame.line),
        isCall = ['mpi', 'mark'].includes(routine.kind);
  const [path] = heaviest([...open.weights], ([, weight]) => weight);
  const about = card(
      [routine.label, hasLines ? ' by line' : ', on its heaviest call path'], null,
      hasLines ? drawTable({id: 'lines', columns, rows, sort, firstRows: 5})
               : !isCall && framesOf(path).some(hasSource) &&
              remark('It has no line numbers. Compile it with -g, or install its debug symbols.'),
      drawStack(path));
  about.id = 'about-function';
  return about;
}

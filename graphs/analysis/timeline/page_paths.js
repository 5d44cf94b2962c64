// The paths that were heavy in a span of the timeline. heavy_paths.h tells how they are written.

const TIMELINE_LISTS = {
  sampled: 'Outside MPI',
  waiting: 'In MPI',
  growing: 'Memory first touched',
};
// The one whose stack is shown; else the first.
viewOptions.heavyPath = 0;

// Calls `visit(path, amount, at)` for the mean of the rows' ranks, in nanoseconds or bytes.
function eachHeavyPath(timeline, rows, list, visit) {
  const counts = rows.map(row => row.ranks ? countRanks(row.ranks) : 1), all = sum(counts);
  rows.forEach((row, i) => row[list].split(' ').forEach((item, at) => {
    const unit = list === 'growing' ? 1 : windowLength(timeline, at) / PERMILLE;
    for (const pair of item === 'null' ? [] : item.split(',')) {
      const [number, amount] = pair.split(':').map(Number);
      visit(timeline.paths[number].stack, amount * unit * counts[i] / all, at);
    }
  }));
}

// Each has its amounts `within` the span and `outside` it. The lines of a function count as one,
// under the heaviest.
function heavyPathsIn(timeline, rows, list, span) {
  const sums = new Map();
  eachHeavyPath(timeline, rows, list, (path, amount, at) => {
    if (!sums.has(path))
      sums.set(path, {path, within: 0, outside: 0});
    sums.get(path)[span.first <= at && at <= span.last ? 'within' : 'outside'] += amount;
  });
  const heaviestFirst = (a, b) => b.within - a.within;
  const lines = [...sums.values()].filter(each => isChosenPath(each.path)).sort(heaviestFirst);
  const functions = groupBy(lines, ({path}) => `${callerOf(path)} ${frameOf(path)?.routine.id}`);
  const total = group => ({
    path: group[0].path,
    within: sum(group.map(each => each.within)),
    outside: sum(group.map(each => each.outside)),
  });
  return [...functions.values()].map(total).filter(each => each.within > 0).sort(heaviestFirst);
}

function endsInCall(path) {
  return ['mpi', 'mark'].includes(frameOf(path)?.routine.kind);
}

// Calls that found no room in a window count for their caller.
function heavyLabel(list, path) {
  const isLumped = list === 'waiting' && path > 0 && !endsInCall(path);
  return path ? [isLumped && html('span.faint', 'other calls in '), siteLabel(path)]
              : html('span.faint', 'other paths');
}

// The functions above those that siteLabel() shows, as a button for the whole stack.
function heavyCallers(path, isShown) {
  const callers = framesOf(callerOf(endsInCall(path) ? siteCallerOf(path) : path));
  const names = callers.slice(0, 2).map(frame => frame.routine.short).join(' \u2190 ');
  return path > 0 &&
      button(`heavy:${path}`, names || 'show the stack', () => setOption('heavyPath', path),
             {class: 'link name', title: 'Show this stack', 'aria-pressed': String(isShown)});
}

function drawHeavyList(timeline, span, {list, paths}, shown) {
  const edges = timeline.edges_ns, length = edges[span.last + 1] - edges[span.first];
  const rest = edges[edges.length - 1] - length, isTime = list !== 'growing';
  const columns = [
    textColumn(TIMELINE_LISTS[list], row => heavyLabel(list, row.path)),
    textColumn('Called from', row => heavyCallers(row.path, row.path === shown)),
    isTime ? shareColumn('Share of the span', row => row.within / length)
           : numberColumn('Per rank in the span', row => row.within, formatBytes),
    rest > 0 &&
        (isTime ? shareColumn('Of the rest', row => row.outside / rest)
                : numberColumn('In the rest', row => row.outside, formatBytes)),
  ];
  return html('div.column.heavy',
              drawTable({id: `heavy-${list}`, columns, rows: paths, firstRows: 6}));
}

function drawHeavyPaths(timeline, span, tools) {
  const chosen = timeline.rows.filter(row => chosenOf(row.ranks));
  const isAll = chosen.length === timeline.rows.length, rows = isAll ? [timeline] : chosen;
  const lists = Object.keys(TIMELINE_LISTS)
                    .map(list => ({list, paths: heavyPathsIn(timeline, rows, list, span)}))
                    .filter(each => each.paths.length);
  const paths = lists.flatMap(each => each.paths.map(row => row.path)).filter(Boolean);
  const shown = paths.includes(viewOptions.heavyPath) ? viewOptions.heavyPath : paths[0];
  const ranks = joinRanks(chosen.map(row => row.ranks));
  return card(
      `Heavy paths ${describeSpan(timeline, span)}${ranks && `, on ${describeRanks(ranks)}`}`,
      tools,
      !isAll && chosen.some(row => countRanks(row.ranks) > 1) &&
          remark('The page has only the heaviest paths of these ranks, by blocks. ',
                 'One written with --ranks has each rank\'s.'),
      lists.length ? lists.map(each => drawHeavyList(timeline, span, each, shown))
                   : remark('No path was recorded for this span, these ranks and this function.'),
      drawStack(shown));
}

// A metric's values for the chosen ranks and function: by path, by rank, and as a tree of
// functions.

function sumOfChosen(column) {
  const below = countChosenBelow(state.ranks);
  let total = 0;
  eachRun(column, (first, end, value) => total += value * (below[end] - below[first]));
  return total;
}

function pooledTotal(metric, keeps) {
  return sum(metric.totals.filter((_, i) => metric.columns[i] === null && keeps(metric.paths[i])));
}

// The paths without a column share the chosen ranks' pool, in proportion to their totals.
function chosenTotals(metric) {
  if (!state.ranks)
    return metric.totals;
  metric.chosenTotals ??= rememberLast(() => {
    const share = metric.pool ? sumOfChosen(metric.pool) / pooledTotal(metric, () => true) : 0;
    return metric.columns.map((column, i) =>
                                  column === null ? metric.totals[i] * share : sumOfChosen(column));
  });
  return metric.chosenTotals(state.ranks);
}

// Calls `visit(path, value)` for what the chosen ranks measured within the chosen function.
function eachValue(run, name, visit) {
  const metric = findMetric(run, name);
  (metric ? chosenTotals(metric) : []).forEach((value, i) => {
    if (value && isChosenPath(metric.paths[i]))
      visit(metric.paths[i], value);
  });
}

// Each rank's total within the chosen function.
function valuesByRank(run, name) {
  const metric = findMetric(run, name);
  if (!metric)
    return new Float64Array(RANK_END);
  metric.valuesByRank ??= rememberLast(() => {
    const own = metric.columns.filter((column, i) => column && isChosenPath(metric.paths[i]));
    const share = pooledTotal(metric, isChosenPath) / pooledTotal(metric, () => true) || 0;
    return addColumns([...own.map(column => [column, 1]), [metric.pool, share]], RANK_END);
  });
  return metric.valuesByRank(state.function);
}

// Warns where a figure for some ranks on some paths rests on the pool.
function estimateRemark(names) {
  const metrics = DATA.runs.flatMap(run => names.map(name => findMetric(run, name)));
  const share = largest(metrics.filter(Boolean).map(metric => {
    const whole = sum(metric.totals.filter((_, i) => isChosenPath(metric.paths[i])));
    return pooledTotal(metric, isChosenPath) / whole || 0;
  }));
  return share > 0 &&
      remark(`The page had no room for each rank's value on the lightest call paths, so ${
          formatShare(share)} of this is an estimate. A page written with --ranks is exact.`);
}

function timeRemark() {
  const stillInside = run => {
    const groups = run.report.groups.filter(group => group.state === 'in MPI');
    const ranks = chosenOf(joinRanks(groups.map(group => group.ranks)));
    const side = DIFF ? ` in the ${run === GOOD_RUN ? 'good' : 'bad'} run` : '';
    return ranks &&
        ` The calls of ${describeRanks(ranks)} that have not returned${side} count as no time.`;
  };
  return remark('Time in MPI leaves out MPI_Init and MPI_Finalize.', shownRuns().map(stillInside));
}

// What a reader must know about the figures of these metrics. `isByRank` if they are for some ranks
// on some paths.
function metricRemarks(names = [state.metric], isByRank = state.ranks !== '' || showsDifference()) {
  return [
    names.includes('time') && timeRemark(),
    showsDifference() && differenceRemarks(names),
    isByRank && estimateRemark(names),
  ];
}

// `total` and `self` are of the shown run, and `before` and `selfBefore` of the good one. `paths`
// are those that it stands for. `swing` is the size of the changes in it and below it, or its total
// in one run.
function newCallNode(routine, parent) {
  return {
    routine,
    parent,
    children: new Map(),
    paths: [],
    total: 0,
    self: 0,
    before: 0,
    selfBefore: 0,
    swing: 0
  };
}

function childFor(parent, routine) {
  if (!parent.children.has(routine))
    parent.children.set(routine, newCallNode(routine, parent));
  return parent.children.get(routine);
}

// Returns the nodes, each after its parent, so the root comes first.
const buildCallTree = rememberLast(() => {
  const root = newCallNode(null, null), byPath = new Map([[0, root]]);
  const nodeOf = path => {
    if (!byPath.has(path)) {
      byPath.set(path, childFor(nodeOf(callerOf(path)), frameOf(path).routine));
      byPath.get(path).paths.push(path);
    }
    return byPath.get(path);
  };
  eachValue(shownRun(), state.metric, (path, value) => nodeOf(path).self += value);
  if (showsDifference())
    eachValue(GOOD_RUN, state.metric, (path, value) => nodeOf(path).selfBefore += value);
  const nodes = [...new Set(byPath.values())];
  for (const node of [...nodes].reverse()) {
    node.total += node.self;
    node.before += node.selfBefore;
    node.swing = showsDifference()
        ? Math.max(node.swing + ownSwing(node), Math.abs(realChange(node.total, node.before)))
        : node.total;
    for (const key of node.parent ? ['total', 'before', 'swing'] : [])
      node.parent[key] += node[key];
  }
  return nodes;
});

function callTree() {
  return buildCallTree(state.metric, state.ranks, state.function, state.run);
}

// The root's is empty.
function callNodeKey(node) {
  return node.parent ? `${callNodeKey(node.parent)}/${node.routine.id}` : '';
}

function formatMetric(value) {
  return formatAmount(unitOf(state.metric), value);
}

// "19, was 20 (−1)" in a difference, and else "19".
function describeValue(value, before, name = state.metric) {
  const unit = unitOf(name), change = realChange(value, before, noiseOf(name));
  if (!showsDifference() || value === before)
    return formatAmount(unit, value);
  return `${describeBoth(unit, value, before)} (${
      change ? formatChange(unit, change) : 'within noise'})`;
}

// What changed between two runs on some call paths: whether it is more than noise, and on which
// ranks and lines.

// A change on more lines than this is told as one.
const MOST_CHANGED_LINES = 3;
const COMPARED_RANKS = DIFF ? commonRanks(MAIN_RUN.shown, GOOD_RUN.shown) : '';
const COMPARED_LIST = listRanks(COMPARED_RANKS);

// The amount that counts as one random event in the coarser run; null for an exact metric.
function noiseOf(name) {
  return Math.max(...DATA.runs.map(run => findMetric(run, name)?.grain ?? 0)) || null;
}

// 0 within the noise, as noise_explains() in graphs/cstg/noise.h has it.
function realChange(value, before, grain = noiseOf(state.metric)) {
  const both = Math.abs(value) + Math.abs(before), {deviations, drift} = DATA.noise;
  const noise = grain ? Math.hypot(deviations * Math.sqrt(both * grain), drift * both / 2) : 0;
  return Math.abs(value - before) > noise ? value - before : 0;
}

// Sizes are exact, so rounding must not make two of them read alike.
function describeBoth(unit, value, before) {
  const isBlurred =
      unit === 'bytes' && value !== before && formatBytes(value) === formatBytes(before);
  const format = amount => isBlurred ? `${formatCount(amount)} B` : formatAmount(unit, amount);
  return `${format(value)}, was ${format(before)}`;
}

// The places of a metric's entries, by their path.
function entriesByPath(metric) {
  return metric.entriesByPath ??= groupBy(metric.paths.keys(), i => metric.paths[i]);
}

// Each rank's sum of some entries. Null if the page lacks an exact one.
function sumByRank(metric, entries) {
  const steps = new Float64Array(RANK_END + 1);
  const add = (column, factor) => {
    const runs = parsedColumn(metric, column);
    for (let at = 0; at < runs.length; at += 3) {
      steps[runs[at]] += runs[at + 2] * factor;
      steps[runs[at + 1]] -= runs[at + 2] * factor;
    }
  };
  const pooled = entries.filter(i => metric.columns[i] === null);
  if (pooled.length && !metric.grain)
    return null;
  entries.forEach(i => metric.columns[i] && add(metric.columns[i], 1));
  if (pooled.length)
    add(metric.pool, sum(pooled.map(i => metric.totals[i])) / pooledTotal(metric, () => true));
  let value = 0;
  return steps.map(step => value += step);
}

// The first rank, the end and the value of each run, in turn.
function parsedColumn(metric, column) {
  metric.parsed ??= new Map();
  if (!metric.parsed.has(column)) {
    const runs = [];
    eachRun(column, (...run) => runs.push(...run));
    metric.parsed.set(column, Float64Array.from(runs));
  }
  return metric.parsed.get(column);
}

// How the ranks changed on these paths, without their callees: the `ranks` that did and the `size`
// of it all, and the `rank` that changed most with its `value` and that `before`. `isAlike` if the
// others have those too. Null if no rank changed, or if the page cannot tell.
function changeByRank(name, paths) {
  const [values, befores] = DATA.runs.map(run => {
    const metric = findMetric(run, name);
    return sumByRank(metric,
                     metric ? paths.flatMap(path => entriesByPath(metric).get(path) ?? []) : []);
  });
  if (!values || !befores)
    return null;
  const noise = noiseOf(name),
        gap = rank => Math.abs(realChange(values[rank], befores[rank], noise));
  const changed = COMPARED_LIST.filter(rank => gap(rank) && isChosenRank(rank));
  if (!changed.length)
    return null;
  const rank = heaviest(changed, gap);
  return {
    ranks: formatRanges(tidyRanges(changed.map(each => [each, each]))),
    size: sum(changed.map(gap)),
    rank,
    value: values[rank],
    before: befores[rank],
    isAlike:
        changed.every(each => values[each] === values[rank] && befores[each] === befores[rank]),
  };
}

// The size of a node's change without its callees. Work that only moved between ranks cancels in
// the sum, and counts too.
function ownSwing(node) {
  const change = Math.abs(realChange(node.self, node.selfBefore));
  if (change || !node.self || noiseOf(state.metric))
    return change;
  const [ours, theirs] = DATA.runs.map(run => {
    const metric = findMetric(run, state.metric);
    return node.paths.flatMap(path => entriesByPath(metric).get(path) ?? [])
        .map(i => metric.columns[i])
        .join();
  });
  return ours === theirs ? 0 : changeByRank(state.metric, node.paths)?.size ?? 0;
}

// The paths of a node and of all below it, by the frame that called the node's function.
function pathsByCall(nodes) {
  const calls = new Map(), callOf = new Map(), seen = new Set();
  const visit = node => {
    if (seen.has(node))
      return;
    seen.add(node);
    for (const path of node.paths) {
      const call = callOf.get(callerOf(path)) ?? frameOf(callerOf(path)) ?? frameOf(path);
      callOf.set(path, call);
      if (!calls.has(call))
        calls.set(call, []);
      calls.get(call).push(path);
    }
    node.children.forEach(visit);
  };
  nodes.forEach(visit);
  return calls;
}

// The changeByRank() of these nodes with their callees: one, or one for each of a few lines that
// call them, with its `where`. Callers must come before their callees.
function changesOfNodes(nodes) {
  const calls =
      showsDifference() && nodes.some(node => node.swing) ? pathsByCall(nodes) : new Map();
  const whole = calls.size > 0 && changeByRank(state.metric, [...calls.values()].flat());
  if (!whole || noiseOf(state.metric) || calls.size === 1 || calls.size > 4 * MOST_CHANGED_LINES)
    return whole ? [whole] : [];
  const lines = [...calls]
                    .map(([frame, paths]) => ({frame, ...changeByRank(state.metric, paths)}))
                    .filter(each => each.ranks)
                    .sort((a, b) => a.frame.line - b.frame.line);
  // In another build, all lines may have moved.
  const isTelling = lines.length > 0 && lines.length <= MOST_CHANGED_LINES &&
      lines.every(each => each.frame.line && each.value && each.before);
  return isTelling ? lines.map(each => ({...each, where: each.frame.where})) : [whole];
}

// What follows the ranks: ": 90, was 100 at heat.c:40", or ", most rank 3: 90, was 100".
function describeRankValues(change, name = state.metric) {
  const whose = !change.isAlike ? `, most rank ${change.rank}`
      : countRanks(change.ranks) > 1 ? ', each'
                                     : '';
  return `${whose}: ${describeBoth(unitOf(name), change.value, change.before)}${
      change.where ? ` at ${change.where}` : ''}`;
}

function describeRankChange(change) {
  return describeRanks(change.ranks) + describeRankValues(change);
}

// `changesOf(row)` returns a list of changeByRank(), which may be null.
function changedRanksColumn(changesOf, name = state.metric) {
  const line = change => html('div', ranksLink(change.ranks), describeRankValues(change, name));
  return proseColumn('Changed on', row => changesOf(row).filter(Boolean).map(line));
}

// Of a metric. It sorts by the size of the change, with noise last.
function differenceColumn(title, valueOf, beforeOf) {
  const column = changeColumn(title, row => realChange(valueOf(row), beforeOf(row)),
                              () => unitOf(state.metric));
  const show = row => !column.value(row) && valueOf(row) !== beforeOf(row)
      ? html('span.faint', {title: 'Within noise'}, '\u2248')
      : column.show(row);
  return {...column, show};
}

// A change above both values, or else the values in faint type.
function bothValuesColumn(title, unit, valueOf, beforeOf, noise) {
  const column =
      changeColumn(title, row => realChange(valueOf(row), beforeOf(row), noise), () => unit);
  const show = row => {
    const value = valueOf(row), before = beforeOf(row);
    const both = value === before ? formatAmount(unit, value) : describeBoth(unit, value, before);
    return column.value(row) ? [column.show(row), ' ', html('div', both)]
                             : html('span.faint', both);
  };
  return {...column, show};
}

function differenceRemarks(names) {
  const alone = (run, side) => {
    const ranks = chosenOf(commonRanks(run.shown, otherRanks(COMPARED_RANKS)));
    return ranks !== '' &&
        remark(`Only the ${side} run has ${describeRanks(ranks)}, so the sums are of other ranks.`);
  };
  const noisy = names.filter(noiseOf).map(metricLabel);
  return [
    noisy.length > 0 &&
        remark(`${
            noisy.join(
                ', ')}: no two runs are the same, so a difference within noise shows as none.`),
    alone(GOOD_RUN, 'good'),
    alone(MAIN_RUN, 'bad'),
  ];
}

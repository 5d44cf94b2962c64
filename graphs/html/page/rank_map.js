// The map of all ranks, coloured by their state or by a figure.

const MAP_RANKS = listRanks(ALL_RANKS);
// Functions of the analyses, each of which returns further colourings().
const MORE_COLOURINGS = [];

function columnValues(column, factor = 1) {
  return addColumns([[column, factor]], RANK_END);
}

// For each rank of a run: its `group` of the report, and its `host` and `pid`.
const factsOfRanks = rememberLast(run => {
  const group = new Array(RANK_END);
  for (const each of run.report.groups)
    parseRanks(each.ranks).forEach(([first, last]) => group.fill(each, first, last + 1));
  return {group, host: columnValues(run.columns.host), pid: columnValues(run.columns.pid)};
});

function stateOf(group) {
  const call = group.state === 'in MPI' && frameOf(group.stack);
  return call ? `in ${call.routine.short}` : group.state;
}

function processOf(run, rank) {
  const facts = factsOfRanks(run);
  return facts.group[rank] ? `${run.columns.hosts[facts.host[rank]]}, pid ${facts.pid[rank]}`
                           : 'no record';
}

// Categories are {label, ranks}, and perhaps a `colour`. Of two that hold a rank, the first
// counts. The last must hold all.
function paintingOfCategories(categories) {
  const free = [...CATEGORY_COLOURS], byRank = new Array(RANK_END), shown = [];
  let untold = ALL_RANKS;
  for (const category of categories) {
    const ranks = commonRanks(category.ranks, untold);
    if (!ranks)
      continue;
    const own = {...category, ranks, colour: category.colour ?? free.shift() ?? OTHER_COLOUR};
    parseRanks(ranks).forEach(([first, last]) => byRank.fill(own, first, last + 1));
    untold = commonRanks(untold, otherRanks(ranks));
    shown.push(own);
  }
  const item = each => legendItem(each.colour, `${each.label}:`, ranksLink(each.ranks));
  return {
    colourOf: rank => byRank[rank].colour,
    describe: rank => byRank[rank].label,
    legend: shown.slice(0, 12).map(item),
  };
}

function paintingOfStates(run) {
  const ranksOf = groups => joinRanks(groups.map(group => group.ranks));
  const categories = [...groupBy(run.report.groups, stateOf)].map(
      ([label, groups]) => ({label, ranks: ranksOf(groups), colour: undefined}));
  const first = hasFailed(run) && String(run.report.suspects[0]?.rank);
  for (const category of categories.filter(each => each.ranks === first))
    category.colour = ALARM_COLOUR;
  categories.sort((a, b) => countRanks(b.ranks) - countRanks(a.ranks));

  return paintingOfCategories(
      [...categories, {label: 'no record', ranks: ALL_RANKS, colour: OTHER_COLOUR}]);
}

function paintingOfChanges() {
  const ranksOf = scope =>
      joinRanks(DIFF.paths.filter(change => change.scope === scope).map(change => change.ranks));
  const reached = DIFF.values?.hops.filter((_, i) => i % 2 === 0) ?? [];
  return paintingOfCategories([
    {
      label: 'suspected',
      ranks: joinRanks(SUSPECTS.map(each => String(each.rank))),
      colour: ALARM_COLOUR
    },
    {label: 'received wrong numbers', ranks: joinRanks(reached.map(String))},
    {label: 'other data, beyond the log', ranks: DIFF.values?.unlogged_ranks ?? ''},
    {label: 'followed', ranks: DIFF.followers},
    {label: 'changed, unlike their peers', ranks: ranksOf('odd')},
    {label: 'changed together', ranks: ranksOf('common')},
    {
      label: 'in a finding of the bad run',
      ranks: joinRanks(MAIN_RUN.report.findings.map(found => found.ranks))
    },
    {label: 'no record in the bad run', ranks: otherRanks(MAIN_RUN.shown), colour: OTHER_COLOUR},
    {label: 'no record in the good run', ranks: otherRanks(GOOD_RUN.shown), colour: OTHER_COLOUR},
    {
      label: DIFF.differs ? 'no change of their own' : 'no finding',
      ranks: ALL_RANKS,
      colour: themeColour('level')
    },
  ]);
}

function paintingOfDifference(values, before, unit, noise) {
  const compared = columnValues(columnOfRanks(COMPARED_RANKS));
  const change = rank => realChange(values[rank], before[rank], noise);
  const most = largest(COMPARED_LIST.map(rank => Math.abs(change(rank))));
  const stops = divergingStops(), colourAt = ramp(stops);
  return {
    colourOf: rank =>
        compared[rank] ? colourAt(placeOfChange(change(rank) / most || 0)) : OTHER_COLOUR,
    describe: rank =>
        compared[rank] ? describeBoth(unit, values[rank], before[rank]) : 'not in both runs',
    legend: most
        ? rampLegend(stops, formatChange(unit, -most), formatChange(unit, most))
        : legendItem(colourAt(0.5), `the same in both runs${noise ? ', within noise' : ''}`),
  };
}

// An exact count spans the whole ramp, so that 999 stands out among 1,000. Other figures scatter
// by chance, and span it only if they lie a third apart.
function paintingOfValues(values, unit, isExact) {
  const {group} = factsOfRanks(shownRun()), measured = MAP_RANKS.filter(rank => group[rank]);
  const least = measured.reduce((best, rank) => values[rank] < values[best] ? rank : best);
  const most = measured.reduce((best, rank) => values[rank] > values[best] ? rank : best);
  const middle = (values[least] + values[most]) / 2;
  const span = Math.max(values[most] - values[least], isExact ? 0 : middle / 3);
  const colourAt = ramp(risingStops()),
        colourOfValue = value => colourAt(0.5 + ((value - middle) / span || 0));
  const stops = [0, 1, 2, 3].map(
      step => colourOfValue(values[least] + step * (values[most] - values[least]) / 3));
  const describe = rank => group[rank] && formatAmount(unit, values[rank]);
  const end = rank => html('span', describe(rank), ' on ', ranksLink(rank));
  return {
    colourOf: rank => group[rank] ? colourOfValue(values[rank]) : OTHER_COLOUR,
    describe,
    legend: least === most ? legendItem(stops[0], `${describe(most)} on every rank`)
                           : rampLegend(stops, end(least), end(most)),
  };
}

// `noise` is as from noiseOf().
function paintingOfFigure(valuesOf, unit, noise = DATA.noise.grains[unit]) {
  return showsDifference()
      ? paintingOfDifference(valuesOf(MAIN_RUN), valuesOf(GOOD_RUN), unit, noise)
      : paintingOfValues(valuesOf(shownRun()), unit, !noise);
}

// Each is {id, label, paint}, and has a `metric` if the chosen function narrows it.
function colourings() {
  const resident = shownRun().columns.resident_kib;
  const ofMetric = metric => ({
    id: `metric:${metric}`,
    metric,
    label: metricLabel(metric),
    paint: () =>
        paintingOfFigure(run => valuesByRank(run, metric), unitOf(metric), noiseOf(metric)),
  });
  const paintMemory = () =>
      paintingOfFigure(run => columnValues(run.columns.resident_kib, 1024), 'bytes');
  return [
    DIFF && {id: 'change', label: 'Change', paint: paintingOfChanges},
    {id: 'state', label: `State${inShownRun()}`, paint: () => paintingOfStates(shownRun())},
    ...METRIC_NAMES.filter(name => name !== STACKS_METRIC).map(ofMetric),
    ...MORE_COLOURINGS.flatMap(list => list()),
    resident && {id: 'memory', label: 'Resident memory', paint: paintMemory},
  ].filter(Boolean);
}

function chosenColouring(all) {
  const isQuiet = !DIFF && MAIN_RUN.report.outcome === 'finished';
  const usual = isQuiet ? ['metric:time', `metric:${state.metric}`] : [];
  const find = id => all.find(colouring => colouring.id === id);
  return [state.colour, ...usual].map(find).find(Boolean) ?? all[0];
}

// The largest cells that fit, in rows of a round number.
function mapShape(count) {
  for (const cell of [48, 32, 20, 14, 10, 7, 5, 4, 3, 2, 1]) {
    const fitting = Math.floor((cardWidth() - 62) / cell);
    const unit = fitting >= 200 ? 50 : fitting >= 40 ? 10 : fitting >= 8 ? 8 : 1;
    const columns = Math.min(count, fitting - fitting % unit);
    if (Math.ceil(count / columns) * cell <= (cell > 20 ? 200 : 420) || cell === 1)
      return {cell, columns};
  }
}

function pickRank(rank, event) {
  const chosen = parseRanks(state.ranks);
  if (event.shiftKey && chosen.length)
    chooseRanks(`${Math.min(rank, chosen[0][0])}-${Math.max(rank, chosen.pop()[1])}`);
  else if ((event.ctrlKey || event.metaKey) && !hasRank(state.ranks, rank))
    chooseRanks(`${state.ranks},${rank}`);
  else
    chooseRanks(String(rank));
}

// A painting has a `legend`, and `colourOf(rank)` and `describe(rank)`.
function drawPaintedRanks(id, painting, isDim) {
  const shape = mapShape(MAP_RANKS.length);
  const ringed =
      SUSPECTS.slice(0, 1).map(each => MAP_RANKS.indexOf(each.rank)).filter(at => at >= 0);
  const describe = rank =>
      `Rank ${rank} (${processOf(shownRun(), rank)}): ${painting.describe(rank) ?? 'no value'}`;
  const grid = drawGrid({
    ...shape,
    id,
    title: 'Map of the ranks',
    hint: 'Click a rank to filter every view. Shift takes a range, and Ctrl adds one.',
    count: MAP_RANKS.length,
    ringed,
    colourAt: at => painting.colourOf(MAP_RANKS[at]),
    isDimAt: at => !isChosenRank(MAP_RANKS[at]) || isDim(MAP_RANKS[at]),
    labelAt: at => MAP_RANKS[at],
    rowLabel: shape.cell < 28 && (row => MAP_RANKS[row * shape.columns]),
    describe: at => describe(MAP_RANKS[at]),
    pick: (at, event) => pickRank(MAP_RANKS[at], event),
  });
  const ring = ringed.length > 0 && html('span', html('span.swatch.ring'), 'first suspect');
  return [html('div.legend', painting.legend, ring), grid];
}

function drawRankMap() {
  const all = colourings(), colouring = chosenColouring(all), {group} = factsOfRanks(shownRun());
  const isOffPath = rank => colouring.id === 'state' && !isChosenPath(group[rank]?.stack ?? 0);
  const pickColouring = id =>
      choose({colour: id, metric: all.find(each => each.id === id).metric ?? state.metric});
  const isNarrowed = Boolean(colouring.metric && state.function);
  return card(
      ['Ranks', isNarrowed && `, within ${findFunction(state.function).label}`],
      menu('Colour by', all.map(each => [each.id, each.label]), colouring.id, pickColouring),
      drawPaintedRanks('rank-map', colouring.paint(), isOffPath),
      colouring.metric && metricRemarks([colouring.metric], isNarrowed));
}

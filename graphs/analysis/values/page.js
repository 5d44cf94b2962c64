// The first wrong number and how it spread, and where a NaN or an infinity began.

const CAUSE_WORDS = {
  computed: 'computed here',
  overwritten: 'overwritten before its wait',
  reduction: 'made by the reduction',
  transit: 'changed in transit',
  wildcard: 'matched another sender',
  unknown: 'source unknown',
};
const MOST_SPREAD_BOXES = 24;

// The digits from the first that differs are marked.
function markedNumber(text, other) {
  const common = [...text].findIndex((digit, i) => digit !== other[i]);
  return html('code',
              common < 0 ? text : [text.slice(0, common), html('mark', text.slice(common))]);
}

function numberOf(entry, side, otherSide) {
  const suffix = side in entry ? '' : '_sum';
  return side + suffix in entry && [
    suffix && html('span.faint', 'sum '),
    markedNumber(entry[side + suffix], entry[otherSide + suffix])
  ];
}

function differenceColumns(sourceColumn) {
  return [
    ranksColumn(entry => entry.rank),
    textColumn('First difference', entry => entry.description, entry => entry.index),
    siteColumn('Called from', entry => siteCallerOf(entry.stack)),
    sourceColumn,
    {title: 'Good', show: entry => numberOf(entry, 'good', 'bad'), style: 'tight'},
    {title: 'Bad', show: entry => numberOf(entry, 'bad', 'good'), style: 'tight'},
  ];
}

function drawOrigins(values) {
  const rows = values.origins.filter(isChosenEntry);
  const columns = differenceColumns(textColumn('Cause', entry => CAUSE_WORDS[entry.cause]));
  const {range} = values;
  return card(
      'The first wrong number', null,
      html('p', values.summary ?? 'No difference was found in the data.'),
      values.origins.length > 0 && drawTable({id: 'origins', columns, rows, firstRows: 6}),
      leftOut(values, 'origins', 'origin'), drawStack(rows[0]?.stack),
      range &&
          html('p', 'To narrow it down, run both again with ', html('code', range.option), '.'),
      values.ignore_origin &&
          html('p', 'If that data may differ, as a seed or a clock does, look past it with ',
               html('code', values.ignore_origin), '.'),
      remark(`${plural(values.compared, 'pair')} of fingerprints compared.`));
}

function drawSpreadMap(values) {
  const reached =
      Array.from({length: values.hops.length / 2}, (_, i) => values.hops.slice(2 * i, 2 * i + 2));
  const farthest = largest(reached.map(([, hops]) => hops)), step = Math.ceil(farthest / 4) || 1;
  const colourAt = ramp(risingStops()),
        bands = groupBy(reached, ([, hops]) => Math.ceil(hops / step));
  const category = ([band, members]) => ({
    label: !band   ? 'reached'
        : step > 1 ? `${(band - 1) * step + 1} to ${band * step} hops`
                   : plural(band, 'hop'),
    ranks: joinRanks(members.map(([rank]) => String(rank))),
    colour: band ? colourAt(0.85 - 0.2 * (band - 1)) : CATEGORY_COLOURS[3],
  });
  const painting = paintingOfCategories([
    {
      label: 'origin',
      ranks: joinRanks(values.origins.map(entry => String(entry.rank))),
      colour: ALARM_COLOUR
    },
    ...[...bands].map(category),
    {label: 'the same', ranks: values.same_ranks, colour: themeColour('level')},
    {label: 'not known', ranks: ALL_RANKS, colour: OTHER_COLOUR},
  ]);
  return drawPaintedRanks('spread-map', painting, () => false);
}

function drawSpreadGraph(values) {
  const entries = [...values.origins.slice(0, MOST_SPREAD_BOXES / 2), ...values.spread].slice(
      0, MOST_SPREAD_BOXES);
  const boxes = new Map(entries.map(
      entry => [entry.rank, {
        key: entry.rank,
        lines: [`rank ${entry.rank}`, `${entry.call} #${entry.number}`],
        title: entry.description,
        style:
            [entry.cause === 'spread' ? 'mpi' : 'odd', isChosenEntry(entry) ? '' : 'dim'].join(' '),
        pick: () => chooseRanks(String(entry.rank)),
      }]));
  const arrow = entry => ({
    from: boxes.get(entry.from),
    to: boxes.get(entry.rank),
    label: '',
    title: entry.description,
    style: '',
    thickness: 2
  });
  return [
    drawDiagram('How it spread', [...boxes.values()],
                entries.filter(entry => boxes.has(entry.from)).map(arrow)),
    remark('An arrow leads to a rank from the one whose data first differed there.',
           entries.length < values.origins.length + values.spread.length &&
               ` The graph has the first ${entries.length} ranks.`),
  ];
}

function drawSpread(values) {
  const from = textColumn(
      'From', entry => [ranksLink(entry.from), entry.hops && `, ${plural(entry.hops, 'hop')}`],
      entry => entry.hops);
  return values.spread.length > 0 &&
      card('How it spread', null, drawSpreadMap(values), drawSpreadGraph(values), drawTable({
             id: 'spread',
             columns: differenceColumns(from),
             rows: values.spread.filter(isChosenEntry),
             firstRows: 12
           }),
           leftOut(values, 'spread', 'rank'));
}

function drawPassing(values) {
  const [, ...columns] = differenceColumns(numberColumn('Buffers', entry => entry.count));
  return values.passing.length > 0 &&
      card('Differences that did not last', null, drawTable({
             id: 'passing',
             columns: [ranksColumn(entry => entry.ranks), ...columns],
             rows: values.passing.filter(isChosenEntry),
             firstRows: 6
           }),
           leftOut(values, 'passing', 'call'),
           values.ignore_passing &&
               html('p', 'To leave these out: ', html('code', values.ignore_passing)));
}

function drawNonFinite(values) {
  const rows = values.non_finite.filter(isChosenEntry), receivers = values.non_finite_receivers;
  const columns =
      [ranksColumn(entry => entry.rank), textColumn('Where it began', entry => entry.reason)];
  return card('NaN and infinity', null,
              values.non_finite.length
                  ? drawTable({id: 'non-finite', columns, rows, firstRows: 6})
                  : remark(`None began in ${plural(values.calls, 'call')} that carried data.`),
              leftOut(values, 'non_finite', 'origin'), drawStack(rows[0]?.stack),
              receivers ? html('p', 'Received by ', ranksLink(receivers), '.') : null);
}

function drawValuesView() {
  const own = shownRun().report.values;
  if (DIFF?.values)
    return [
      drawOrigins(DIFF.values), drawSpread(DIFF.values), drawPassing(DIFF.values),
      own.non_finite.length > 0 && drawNonFinite(own)
    ];
  return own ? drawNonFinite(own) : notMeasured();
}

function firstDifferenceSentence(run, rank) {
  const entry = run === MAIN_RUN && DIFF?.values &&
      [...DIFF.values.origins, ...DIFF.values.spread].find(each => each.rank === rank);
  return entry &&
      findingParagraph('values', `Its data first differed in ${entry.description}, from `,
                       siteLabel(siteCallerOf(entry.stack)), '.');
}

OVERVIEW.rank.push(firstDifferenceSentence);
addView('values', 'Values', Boolean(MAIN_RUN.report.values), drawValuesView);

// The point-to-point messages between ranks.

const MOST_MATRIX_PLACES = 128;
viewOptions.measure =
    MAIN_RUN.traffic?.cells.some((bytes, i) => i % 4 === 3 && bytes) ? 'bytes' : 'messages';

// Pairs with a chosen rank at either end. In a difference, the good run's count negatively.
function chosenPairs(block) {
  const pairs = new Map(),
        signs = showsDifference() ? [[MAIN_RUN, 1], [GOOD_RUN, -1]] : [[shownRun(), 1]];
  const below = state.ranks && countChosenBelow(state.ranks);
  const holdsChosen = first =>
      !below || below[Math.min(first + block, RANK_END)] > below[Math.min(first, RANK_END)];
  for (const [run, sign] of signs) {
    const cells = run.traffic?.cells ?? [];
    for (let i = 0; i < cells.length; i += 4) {
      const from = cells[i] - cells[i] % block, to = cells[i + 1] - cells[i + 1] % block;
      if (!holdsChosen(from) && !holdsChosen(to))
        continue;
      const key = from * 2 ** 26 + to, pair = pairs.get(key) ?? {from, to, messages: 0, bytes: 0};
      pair.messages += sign * cells[i + 2];
      pair.bytes += sign * cells[i + 3];
      pairs.set(key, pair);
    }
  }
  return [...pairs.values()];
}

// The ranks of each row and column: the chosen ones and their partners, in groups if they are many.
function matrixPlaces(pairs, block) {
  const ends = new Set(pairs.flatMap(pair => [pair.from, pair.to]));
  if (!state.ranks && block === 1)
    MAP_RANKS.forEach(rank => ends.add(rank));
  const firsts = [...ends].sort((a, b) => a - b),
        step = Math.ceil(firsts.length / MOST_MATRIX_PLACES);
  const placeOf = new Map(firsts.map((first, i) => [first, Math.floor(i / step)]));
  const groups = [...groupBy(firsts, first => placeOf.get(first)).values()];
  return {placeOf, ranks: groups.map(group => ranksOfBlocks(group, block))};
}

function ranksOfBlocks(firsts, block) {
  const size = largest(DATA.runs.map(run => run.report.ranks));
  return formatRanges(tidyRanges(firsts.map(first => [first, Math.min(first + block, size) - 1])));
}

function drawMessageMatrix(pairs, block) {
  const {placeOf, ranks} = matrixPlaces(pairs, block), size = ranks.length;
  const values = new Float64Array(size * size);
  // The pairs of two partners are left out, by a filter or by --ranks.
  const isKept = ranks.map(each => shownRuns().some(run => commonRanks(chosenOf(each), run.shown)));
  pairs.forEach(pair => values[placeOf.get(pair.from) * size + placeOf.get(pair.to)] +=
                pair[viewOptions.measure]);
  return drawMatrix({
    id: 'message-matrix',
    title: 'Messages between ranks',
    hint: 'A row sends, and a column receives. Click a cell to choose its ranks.',
    unit: viewOptions.measure === 'bytes' ? 'bytes' : 'count',
    isChange: showsDifference(),
    size,
    values,
    lacks: (row, column) => !isKept[row] && !isKept[column] &&
        (state.ranks ? 'left out by the filter' : 'not on this page'),
    label: place => parseInt(ranks[place], 10),
    describe: (row, column) =>
        `From ${describeRanks(ranks[row])} to ${describeRanks(ranks[column])}`,
    pick: (row, column) => chooseRanks(`${ranks[row]},${ranks[column]}`),
  },
                    halfCardWidth());
}

function drawMessagePairs(pairs, block) {
  const end = key =>
      ({...ranksColumn(pair => ranksOfBlocks([pair[key]], block)), title: titled(key)});
  const amount = (key, unit) => showsDifference()
      ? changeColumn(titled(key), pair => pair[key], () => unit)
      : numberColumn(titled(key), pair => pair[key], value => formatAmount(unit, value));
  const columns = [end('from'), end('to'), amount('messages', 'count'), amount('bytes', 'bytes')];
  const rows = pairs.filter(pair => pair.messages || pair.bytes);
  return rows.length > 0 &&
      drawTable({id: 'message-pairs', columns, rows, sort: 'Bytes', firstRows: 16});
}

function drawMessagesView() {
  const block = largest(DATA.runs.map(run => run.traffic?.block ?? 1)), pairs = chosenPairs(block);
  return card(showsDifference() ? 'Messages between ranks, bad minus good'
                                : `Messages between ranks${inShownRun()}`,
              optionToggles('Measure', 'measure', [['bytes', 'Bytes'], ['messages', 'Messages']]),
              remark('Point-to-point messages only, from all functions.',
                     state.ranks !== '' && ' Pairs without a chosen rank are left blank.',
                     block > 1 &&
                         ` The page has them for blocks of ${
                             block} ranks; one written with --ranks has each rank's.`),
              pairs.length ? html('div.halves', html('div.column', drawMessageMatrix(pairs, block)),
                                  html('div.column', drawMessagePairs(pairs, block)))
                           : nothingChosen());
}

addView('messages', 'Messages', DATA.runs.some(run => run.traffic), drawMessagesView);

// Wasted loads and stores.

const WASTE_WORDS = {
  'dead-stores':
      ['of stores are overwritten before anything reads them', 'Stored', 'Overwritten, unread'],
  'silent-stores': ['of stores write the value that is already there', 'Stored', 'Stored again'],
  'silent-loads': ['of loads read the value that was last read there', 'Loaded', 'Loaded again'],
};

const WASTE_GROUPINGS = {
  lines: 'Line',
  loops: 'Loop',
  functions: 'Function',
  arrays: 'Array',
  pairs: 'Pair of call paths',
};

function estimateColumn(title) {
  return {
    title,
    show: row => formatEstimate(row.site),
    value: row => row.site.fraction,
    style: 'number'
  };
}

// A table of lines, loops, functions or arrays, and the pairs of one of them.
function drawWasteGroups(kind, all, title, titles) {
  const groups = all.filter(group => group.pairs.some(isChosenPair)), id = `${kind}-groups`;
  const open = groups.includes(viewOptions[id]) ? viewOptions[id] : groups[0];
  const opener = group =>
      button(`${id}:${all.indexOf(group)}`, withCode(group.label), () => setOption(id, group),
             {class: 'link', 'aria-pressed': String(group === open)});
  const share = shareColumn('Of the waste', row => row.share);
  const columns = [textColumn(title, opener), share, all[0].site && estimateColumn('Wasted there')];
  return [
    drawTable({id, columns, rows: groups, firstRows: 6}),
    open &&
        [
          html('h3', open.pair_count > open.pairs.length ? 'The heaviest pairs in ' : 'Pairs in ',
               withCode(open.label)),
          drawPairs(kind, open.pairs, [share], titles),
        ],
  ];
}

function drawWaste([kind, waste]) {
  const [meaning, ...titles] = WASTE_WORDS[kind], odd = waste.odd_ranks;
  const groupings = Object.entries(WASTE_GROUPINGS).filter(([key]) => waste[key].length > 0);
  const option = `${kind}-by`;
  if (!waste[viewOptions[option]]?.length)
    viewOptions[option] = 'lines';
  const by = viewOptions[option];
  const columns = [
    shareColumn('Of the waste', pair => pair.share),
    waste.approximate_fraction > 0 &&
        shareColumn('Of the nearly equal', pair => pair.approximate_share),
    estimateColumn('Wasted at the first'),
  ];
  const advice = waste.better_rate ? `, or with --sample ${waste.better_rate}` : '';
  const doubt = waste.doubtful_fraction >= 0.1 &&
      formatShare(waste.doubtful_fraction) +
          ' of the watched stores got no verdict, since a new or short-lived thread may have touched them.';
  const lack =
      waste.doubtful_fraction > 0.9 ? doubt : `Too few samples for a figure. Run longer${advice}.`;
  const weight = waste.has_speeds ? 'time and the speed of the code' : waste.weight;
  const before = showsDifference() && DIFF.waste[kind]?.good;
  return card(
      titled(kind), groupings.length > 0 ? optionToggles('Sum by', option, groupings) : null,
      waste.too_few_samples
          ? remark(lack)
          : html(
                'p', html('b', formatEstimate(waste)), ` ${meaning}, weighted by ${weight}.`,
                waste.compared_with_memory &&
                    ' Too few pairs were seen, so stores were compared with memory. That leaves out zeros, the stack and reused memory.',
                doubt && ` ${doubt}`, before && ` In the good run: ${formatEstimate(before)}.`,
                waste.approximate_fraction > 0 &&
                    ` Another ${
                        formatShare(waste.approximate_fraction)} are equal within the tolerance.`),
      odd &&
          html('p', 'More on ', ranksLink(odd.ranks),
               `: ${formatEstimate(odd)}, usually ${formatShare(odd.usual_fraction)}.`),
      state.ranks
          ? remark(
                'These sums are of all ranks. The table and the graphs show the chosen ranks\' waste as a metric.')
          : null,
      waste[by].length > 0 &&
          (by === 'pairs' ? drawPairs(kind, waste.pairs, columns, titles)
                          : drawWasteGroups(kind, waste[by], WASTE_GROUPINGS[by], titles)),
      leftOut(waste, by, by.slice(0, -1)));
}

function formatEstimate(estimate) {
  if (estimate.too_few_samples)
    return 'too few samples';
  const margin = estimate.margin ? ` (\u00b1${(100 * estimate.margin).toFixed(1)})` : '';
  return formatShare(estimate.fraction) + margin;
}

function wasteFigure([kind, waste]) {
  return [titled(kind).toLowerCase(), formatEstimate(waste)];
}

function changedWasteSentence([kind, {good, bad}]) {
  return html('p', `${titled(kind)}: ${formatEstimate(bad)}, was ${formatEstimate(good)}.`);
}

function oddWasteSentence([kind, {odd_ranks: odd}]) {
  return odd &&
      findingParagraph('waste', `More ${titled(kind).toLowerCase()} on `, ranksLink(odd.ranks),
                       `: ${formatEstimate(odd)}, usually ${formatShare(odd.usual_fraction)}.`);
}

OVERVIEW.findings.push(run => Object.entries(run.report.waste ?? {}).map(oddWasteSentence));
OVERVIEW.figures.push(() => Object.entries(MAIN_RUN.report.waste ?? {}).map(wasteFigure));
OVERVIEW.differences.push(() => Object.entries(DIFF.waste).map(changedWasteSentence));
addMeasuredView('waste', 'Waste', run => run.report.waste,
                run => Object.entries(run.report.waste).map(drawWaste));

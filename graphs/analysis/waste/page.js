// Wasted loads and stores.

const WASTE_WORDS = {
  'dead-stores':
      ['of stores are overwritten before anything reads them', 'Stored', 'Overwritten, unread'],
  'silent-stores': ['of stores write the value that is already there', 'Stored', 'Stored again'],
  'silent-loads': ['of loads read the value that was last read there', 'Loaded', 'Loaded again'],
};

function drawWaste([kind, waste]) {
  const [meaning, ...titles] = WASTE_WORDS[kind], odd = waste.odd_ranks;
  const columns = [
    shareColumn('Of the waste', pair => pair.share),
    waste.approximate_fraction > 0 &&
        shareColumn('Of the nearly equal', pair => pair.approximate_share),
    {
      title: 'Wasted at the first',
      show: pair => formatEstimate(pair.site),
      value: pair => pair.site.fraction,
      style: 'number'
    },
  ];
  const before = showsDifference() && DIFF.waste[kind]?.good;
  return card(
      titled(kind), null,
      waste.too_few_samples
          ? remark('Too few samples for a figure. Run longer, or sample more often.')
          : html('p', html('b', formatEstimate(waste)), ` ${meaning}, weighted by ${waste.weight}.`,
                 before && ` In the good run: ${formatEstimate(before)}.`,
                 waste.approximate_fraction > 0 &&
                     ` Another ${
                         formatShare(waste.approximate_fraction)} are equal within the tolerance.`),
      odd &&
          html('p', 'More on ', ranksLink(odd.ranks),
               `: ${formatEstimate(odd)}, usually ${formatShare(odd.usual_fraction)}.`),
      state.ranks
          ? remark(
                'These pairs are of all ranks. The table and the graphs show the chosen ranks\' waste as a metric.')
          : null,
      waste.pairs.length > 0 && drawPairs(kind, waste.pairs, columns, titles),
      leftOut(waste, 'pairs', 'pair'));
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

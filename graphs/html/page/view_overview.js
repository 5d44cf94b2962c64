// The first view: the verdict, the suspect's stack with its source, and the map of the ranks.

// What the analyses add to it. Each place has functions that take nothing, and may return nothing.
const OVERVIEW = {
  figures: [],  // a list of [label, value], if all is well
  cards: [],    // below the map
  laterCards: [],
  observations: [],  // sentences on what stands out in a run that has not failed
  tables: [],        // likewise
  differences: [],   // between two runs, which are no findings
  notes: [],         // a list of texts
};

function partsOfOverview(place) {
  return OVERVIEW[place].flatMap(draw => draw()).filter(Boolean);
}

function blameOfReport() {
  const rank = `Rank ${SUSPECTS[0].rank}`;
  const {outcome, findings} = MAIN_RUN.report;
  if (outcome === 'running' && findings[0].rule !== 'memory-leak')
    return `${rank} keeps others waiting.`;
  return SUSPECTS.length > 1 ? `${rank} is the likeliest odd rank.` : `${rank} is the odd rank.`;
}

function headlineOfReport() {
  const {report, headline} = MAIN_RUN;
  const text = SUSPECTS.length ? `${headline}. ${blameOfReport()}` : `${headline}.`;
  return {word: report.outcome, isBad: hasFailed(MAIN_RUN), text};
}

function headlineOfDiff() {
  const text = SUSPECTS.length ? `Rank ${SUSPECTS[0].rank} is the first suspect.`
      : DIFF.differs ? 'No single rank is to blame.'
                     : 'No rank is suspected.';
  return {word: DIFF.differs ? 'different' : 'no finding', isBad: DIFF.differs, text};
}

const HEADLINE = DIFF ? headlineOfDiff() : headlineOfReport();

function keyFigures({report}) {
  return figures([
    [report.ranks === 1 ? 'rank' : 'ranks', formatCount(report.ranks)],
    ...partsOfOverview('figures'),
  ]);
}

function drawOutput(speaker) {
  return speaker?.output && [
    html('h3', 'Last printed by ', ranksLink(speaker.rank)),
    html('div.source.output', speaker.output.map(line => html('div', line))),
  ];
}

function drawVerdict() {
  const {summary} = DIFF ?? MAIN_RUN.report, first = SUSPECTS[0];
  // A summary that traces wrong data to the first suspect gives that reason in other words.
  const origin = DIFF?.values?.range ? null : DIFF?.values?.origins[0];
  const reason =
      first && origin?.rank !== first.rank && !summary.includes(first.reason) && first.reason;
  return html(
      HEADLINE.isBad ? 'section.card.verdict.bad' : 'section.card.verdict',
      html('h1', html('span.outcome', HEADLINE.word), ' ', HEADLINE.text), html('p', summary),
      reason && html('p', reason) || null, drawOutput(first), drawOutput(MAIN_RUN.report.quote),
      first &&
          html('h3', 'Stack of ', ranksLink(first.rank), ` (${processOf(MAIN_RUN, first.rank)})`),
      drawStack(first?.stack || DIFF?.paths[0]?.stack || DIFF?.values?.origins[0]?.stack),
      !DIFF && !HEADLINE.isBad && keyFigures(MAIN_RUN));
}

function drawBusiestFunctions() {
  const [root, ...nodes] = callTree();
  if (HEADLINE.isBad || !nodes.length)
    return null;
  const table = {
    id: 'busiest',
    rows: rowsByFunction(nodes),
    columns: metricColumns(root),
    sort: 'Self',
    firstRows: 8
  };
  return card(`${metricLabel(state.metric)}, by function`, null, drawTable(table),
              state.ranks ? estimateRemark() : null);
}

function drawOtherSuspects() {
  const columns = [
    ranksColumn(suspect => suspect.rank),
    textColumn('Reason', suspect => suspect.reason),
  ];
  const rows = SUSPECTS.filter(isChosenEntry);
  return SUSPECTS.length > 1 &&
      card('Suspects, the likeliest first', null,
           drawTable({id: 'suspects', columns, rows, firstRows: 6}),
           leftOut(DIFF ?? MAIN_RUN.report, 'suspects', 'suspect'));
}

function drawMisuses() {
  const {report} = shownRun();
  return report.misuses?.length > 0 &&
      card('Misuses of MPI', null, report.misuses.map(misuse => html('p', misuse)),
           leftOut(report, 'misuses', 'misuse'));
}

function drawNotes() {
  const notes = [...DIFF?.notes ?? [], ...partsOfOverview('notes'), ...shownRun().report.notes];
  return notes.length > 0 && card('Notes', null, notes.map(note => html('p', note)));
}

function drawObservations() {
  const parts = hasFailed(MAIN_RUN) ? [] : ['observations', 'tables'].flatMap(partsOfOverview);
  return parts.length > 0 && card('What stands out', null, parts);
}

function drawDifferences() {
  const parts = partsOfOverview('differences');
  return parts.length > 0 && card('Other differences, which are no findings', null, parts);
}

function drawOverview() {
  return [
    drawVerdict(),
    drawMisuses(),
    drawRankMap(),
    partsOfOverview('cards'),
    partsOfOverview('laterCards'),
    DIFF ? drawDifferences() : [drawObservations(), drawBusiestFunctions()],
    drawOtherSuspects(),
    drawNotes(),
  ];
}

addView('overview', 'Overview', true, drawOverview);

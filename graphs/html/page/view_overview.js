// The first view: the verdict, the suspect's stack with its source, and the map of the ranks.

// What the analyses add to it. Each place has functions, which may return nothing. They take
// nothing, unless it says otherwise.
const OVERVIEW = {
  figures: [],   // a list of [label, value], if all is well
  findings: [],  // paragraphs on a run, which they get
  rank: [],      // paragraphs on a rank of a run; they get both
  cards: [],     // below the map
  laterCards: [],
  observations: [],  // sentences on what stands out in a run that has not failed
  tables: [],        // likewise
  differences: [],   // between two runs, which are no findings
  notes: [],         // a list of texts
};

function partsOfOverview(place, ...given) {
  return OVERVIEW[place].flatMap(draw => draw(...given)).filter(Boolean);
}

function headlineOfReport() {
  return {word: MAIN_RUN.report.outcome, isBad: hasFailed(MAIN_RUN), text: MAIN_RUN.headline};
}

function headlineOfDiff() {
  const word = DIFF.heading.toLowerCase(),
        {change = 'none', good_ns: good, bad_ns: bad} = DIFF.time ?? {};
  const times = change !== 'none' &&
      `The bad run took ${formatDuration(bad)}, against ${formatDuration(good)}.`;
  const text = SUSPECTS.length ? `Rank ${SUSPECTS[0].rank} is the first suspect.`
      : DIFF.differs ? 'No single rank is to blame.'
                     : times || 'No rank is suspected.';
  return {word, isBad: DIFF.differs || word === 'slower', text};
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
  const {summary, findings} = DIFF ?? MAIN_RUN.report, first = SUSPECTS[0];
  // A summary that traces wrong data to the first suspect gives that reason in other words.
  const origin = DIFF?.values?.range ? null : DIFF?.values?.origins[0];
  const reason =
      first && origin?.rank !== first.rank && !summary.includes(first.reason) && first.reason;
  const stack = first?.stack || DIFF?.stack ||
      findings.find(found => found.stack && summary.includes(found.summary))?.stack;
  return html(HEADLINE.isBad ? 'section.card.verdict.bad' : 'section.card.verdict',
              html('h1', html('span.outcome', HEADLINE.word), ' ', HEADLINE.text),
              html('p', summary), reason && html('p', reason) || null, drawOutput(first),
              drawOutput(MAIN_RUN.report.quote),
              first &&
                  html('h3', stack ? 'Stack of ' : 'First suspect: ', ranksLink(first.rank),
                       ` (${processOf(MAIN_RUN, first.rank)})`),
              drawStack(stack), !DIFF && !HEADLINE.isBad && keyFigures(MAIN_RUN));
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
  return [
    card(`${metricLabel(state.metric)}, by function`, null,
         remark('Click a function for its lines and its callers.'), drawTable(table),
         metricRemarks()),
    drawLines()
  ];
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

// A paragraph that ends in a link to the view that has more on it.
function findingParagraph(view, ...content) {
  const {title} = VIEWS.find(each => each.id === view) ?? {};
  return html(
      'p', content,
      title && [' ', button(`see:${view}`, `See ${title}`, () => choose({view}), {class: 'link'})]);
}

// Those of `findings` that the page does not tell elsewhere. Like the verdict, they are not
// filtered.
function untoldFindings(findings) {
  const {misuses = []} = shownRun().report;
  const told = [(DIFF ?? MAIN_RUN.report).summary, ...misuses];
  const viewOf = found => found.since_ns ? 'timeline' : found.rule === 'non-finite' ? 'values' : '';
  return findings.filter(found => !told.some(text => text.includes(found.summary)))
      .map(found => findingParagraph(
               viewOf(found), found.summary,
               found.stack > 0 && !found.summary.includes(frameOf(found.stack).routine.short) &&
                   [' ', siteLabel(found.stack), '.']));
}

function drawFindings() {
  const run = shownRun(), own = run.report.findings;
  // A finding with a figure for the bad run is a row among the changes.
  const between = DIFF?.findings.filter(
      found => found.values?.bad === undefined && found.rule !== 'run-failed' &&
          !MAIN_RUN.report.findings.some(each => each.summary === found.summary));
  const cardOf = (title, parts) => parts.length > 0 && card(title, null, parts);
  return [
    cardOf('Further differences', untoldFindings(between ?? [])),
    cardOf(`${HEADLINE.isBad && !DIFF ? 'Further findings' : 'Findings'}${inShownRun()}`,
           [...untoldFindings(own), ...partsOfOverview('findings', run)]),
  ];
}

function drawMisuses() {
  const {report} = shownRun();
  return report.misuses?.length > 0 &&
      card(`Misuses of MPI${inShownRun()}`, null, report.misuses.map(misuse => html('p', misuse)),
           leftOut(report, 'misuses', 'misuse'));
}

function drawNotes() {
  const {findings, notes: all} = shownRun().report;
  const ownNotes = all.filter(note => !findings.some(found => found.summary === note));
  const cardOf = (title, notes) =>
      notes.length > 0 && card(title, null, notes.map(note => html('p', note)));
  return [
    cardOf('Notes on the comparison', DIFF?.notes ?? []),
    cardOf(`Notes${inShownRun()}`, [...partsOfOverview('notes'), ...ownNotes]),
  ];
}

function drawObservations() {
  const parts = hasFailed(MAIN_RUN)
      ? []
      : ['observations', 'tables'].flatMap(place => partsOfOverview(place));
  return parts.length > 0 && card('What stands out', null, parts);
}

function drawDifferences() {
  const parts = partsOfOverview('differences');
  return parts.length > 0 && card('Other differences, which are no findings', null, parts);
}

function drawOverview() {
  return [
    drawVerdict(),
    drawFindings(),
    drawMisuses(),
    drawRankMap(),
    partsOfOverview('cards'),
    partsOfOverview('laterCards'),
    DIFF ? [drawDifferences(), drawLines()] : [drawObservations(), drawBusiestFunctions()],
    drawOtherSuspects(),
    drawNotes(),
  ];
}

addView('overview', 'Overview', true, drawOverview);

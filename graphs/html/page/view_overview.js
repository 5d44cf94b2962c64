// The first view: the verdict, the suspect's stack with its source, and the map of the ranks.

function blameOfReport() {
  const rank = `Rank ${SUSPECTS[0].rank}`;
  if (MAIN_RUN.report.outcome === 'running')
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
  const time = report.mpi_time, calls = sum(Object.values(report.calls ?? {}));
  const wastes = Object.entries(report.waste ?? {});
  return figures([
    [report.ranks === 1 ? 'rank' : 'ranks', formatCount(report.ranks)],
    time && ['without start-up and end', formatDuration(time.run_ns)],
    time && ['of that in MPI', formatShare(time.time_ns.mean / time.run_ns)],
    calls > 0 && ['MPI calls', formatCount(calls)],
    report.samples && ['samples', formatCount(report.samples.total)],
    report.functions && ['instructions', formatCount(report.functions.instructions)],
    ...wastes.map(([kind, waste]) => [titled(kind).toLowerCase(), formatEstimate(waste)]),
  ]);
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
      reason && html('p', reason) || null,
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

function notesOf({report}) {
  const {missing_ranks: missing, damaged_ranks: damaged, snapshots, lost} = report;
  return [
    missing && `No record of ${describeRanks(missing)}.`,
    damaged && `The records of ${describeRanks(damaged)} cannot be read.`,
    snapshots &&
        `The records of ${describeRanks(snapshots.ranks)} are snapshots, up to ${
            formatDuration(snapshots.most_age_ns)} old.`,
    lost &&
        `The records of ${describeRanks(lost.ranks)} were full, and lack ${
            plural(lost.calls, 'call')}.`,
    ...report.notes,
  ].filter(Boolean);
}

function drawNotes() {
  const notes = [...DIFF?.notes ?? [], ...notesOf(shownRun())];
  return notes.length > 0 && card('Notes', null, notes.map(note => html('p', note)));
}

addView('overview', 'Overview', true,
        () => [drawVerdict(),
               drawRankMap(),
               drawRankDetails(),
               DIFF ? drawChanges() : [drawObservations(), drawBusiestFunctions()],
               drawOtherSuspects(),
               drawNotes(),
]);

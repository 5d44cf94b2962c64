// One rank: where it is, its threads, and their last calls.

function drawLastCalls(thread, id) {
  const took = call => call.end_ns === undefined ? html('span.alarm', 'has not returned')
                                                 : formatDuration(call.end_ns - call.start_ns);
  return drawTable({
    id,
    rows: [...thread.last_calls].reverse(),
    firstRows: 8,
    columns: [
      siteColumn('Last calls', call => call.site),
      textColumn('Arguments', call => [call.arguments, call.failed_poll && ' (found nothing)']),
      numberColumn('Began at', call => call.start_ns, ns => `${(ns / 1e9).toFixed(6)} s`),
      {title: 'Took', show: took, style: 'number'},
    ],
  });
}

// Whether the reader left a thread unfolded.
const unfoldedThreads = new Map();

// `alike` are threads in one place. Those that only sleep start folded.
function drawThread(alike, index, shownStack) {
  const [thread] = alike, hasCalls = thread.last_calls.length > 0;
  const title = [
    `Thread ${thread.tid}`, thread.name && ` (${thread.name})`,
    alike.length > 1 && ` and ${alike.length - 1} more`, `: ${describePlace(thread)}`,
    thread.stack > 0 && [' at ', html('code', frameOf(thread.stack).routine.short)],
    thread.blocked_on && `, ${thread.blocked_on}`
  ];
  const content = html('div.column', thread.stack !== shownStack && drawStack(thread.stack),
                       hasCalls && drawLastCalls(thread, `last-calls-${index}`));
  const open = unfoldedThreads.get(thread) ?? (hasCalls || thread.state !== 'blocked');
  const onclick = event => unfoldedThreads.set(thread, !event.currentTarget.parentElement.open);
  return html('details', {open}, html('summary', {'data-key': `thread:${index}`, onclick}, title),
              content);
}

function drawThreads(threads, shownStack) {
  const keyOf = thread =>
      thread.last_calls.length ? thread : `${thread.stack} ${thread.state} ${thread.blocked_on}`;
  return [...groupBy(threads, keyOf).values()].map((alike, i) => drawThread(alike, i, shownStack));
}

// Of the one chosen rank, or else of the first suspect, whose stack the verdict shows.
function drawRankDetails() {
  const run = shownRun(), isAsked = countRanks(state.ranks) === 1;
  const rank = isAsked ? Number(state.ranks) : !state.ranks && run.report.suspects[0]?.rank;
  const group = !isAbsent(rank) && factsOfRanks(run).group[rank];
  const details = run.report.details?.find(each => each.rank === rank);
  if (!isAsked && !(group && details))
    return null;
  return card(
      `Rank ${rank} (${processOf(run, rank)})${group ? `: ${describePlace(group)}` : ''}${
          inShownRun()}`,
      null, html('div.column', {id: 'about-rank'}, partsOfOverview('rank', run, rank)),
      isAsked && drawStack(group?.stack),
      details
          ? drawThreads(details.threads.filter(thread => isAsked || !thread.helper), group.stack)
          : group && remark(`For its threads and last calls: oddrank report --ranks ${rank}`));
}

OVERVIEW.cards.push(drawRankDetails);

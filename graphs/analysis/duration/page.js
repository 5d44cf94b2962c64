// Why one run took longer than the other.

function drawCausesOfTime() {
  const rows = DIFF.time.causes.map(cause => ({...cause, good: cause.good_ns, bad: cause.bad_ns}));
  const columns = [
    proseColumn('Time', row => row.summary),
    rows.some(row => row.stack) && siteColumn('Place', row => row.stack),
    ...beforeAndAfter(() => 'duration'),
  ];
  return drawTable({id: 'causes-of-time', columns, rows, firstRows: 8});
}

// Only a slower run's account comes before the changes in the calls.
if (DIFF?.time?.causes.length)
  OVERVIEW[DIFF.time.change === 'slower' ? 'cards' : 'laterCards'].push(
      () => card('Where the time differs', ['The mean of ', ranksLink(DIFF.time.ranks)],
                 drawCausesOfTime()));

// Why one run took longer than the other.

function drawCausesOfTime() {
  const rows = DIFF.time.causes.map(cause => ({...cause, good: cause.good_ns, bad: cause.bad_ns}));
  const columns = [
    textColumn('Time', row => row.summary),
    siteColumn('Place', row => row.stack),
    ...beforeAndAfter(() => 'duration'),
  ];
  return drawTable({id: 'causes-of-time', columns, rows, firstRows: 8});
}

if (DIFF?.time?.causes.length)
  OVERVIEW.cards.push(() => card('Where the time differs',
                                 ['The mean of ', ranksLink(DIFF.time.ranks)], drawCausesOfTime()));

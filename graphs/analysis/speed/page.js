// Where the bad run took more or less time.

function drawChangedSpeed() {
  const unit = row => row.stack && MAIN_RUN.report.samples?.event ? 'count' : 'duration';
  const columns = [
    ranksColumn(),
    textColumn('Time', row => row.stack ? siteLabel(row.stack) : TIME_PARTS[row.part]),
    textColumn('Most of all on', row => ranksLink(row.rank)),
    ...beforeAndAfter(unit),
  ];
  return drawTable(
      {id: 'changed-speed', columns, rows: DIFF.speed.filter(isChosenEntry), firstRows: 12});
}

if (DIFF?.speed.length)
  OVERVIEW.differences.push(drawChangedSpeed);

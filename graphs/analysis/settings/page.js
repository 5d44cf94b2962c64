// The settings that differ between two runs.

function drawChangedSettings() {
  const value = side => textColumn(
      titled(side),
      row => row[side] === undefined ? html('span.faint', 'unset') : html('code', row[side]));
  const columns = [
    ranksColumn(), textColumn('Setting', row => html('code', row.name)), value('good'), value('bad')
  ];
  return drawTable({id: 'changed-settings', columns, rows: DIFF.settings.filter(isChosenEntry)});
}

if (DIFF?.settings.length)
  OVERVIEW.laterCards.push(() => card('Changed settings', null, drawChangedSettings()));

// The tables that graphs/render/table.h describes. A row has a {KIND: value} or {} for each title.

const CELL_KINDS = {
  text: (title, value) => textColumn(title, value, value),
  count: (title, value) => numberColumn(title, value),
  bytes: (title, value) => numberColumn(title, value, formatBytes),
  duration: (title, value) => numberColumn(title, value, formatDuration),
  share: shareColumn,
  site: siteColumn,
  ranks: (title, value) => ({...ranksColumn(value), title}),
};

// Amounts in one column may differ in their units, so each cell is shown by its own kind.
function describedColumn(title, rows) {
  const kindOf = row => Object.keys(row[title])[0], filled = rows.find(kindOf);
  const columnFor = row => CELL_KINDS[kindOf(row)](title, each => each[title][kindOf(each)]);
  return filled && {...columnFor(filled), show: row => kindOf(row) && columnFor(row).show(row)};
}

function drawDescribedTable(id, table, firstRows) {
  const columns = Object.keys(table.rows[0]).map(title => describedColumn(title, table.rows));
  const rowHas = (row, kind, isChosen) => {
    const values = Object.values(row).map(cell => cell[kind]).filter(value => !isAbsent(value));
    return !values.length || values.some(isChosen);
  };
  const rows =
      table.rows.filter(row => rowHas(row, 'ranks', chosenOf) && rowHas(row, 'site', isChosenPath));
  return [drawTable({id, columns, rows, firstRows}), leftOut(table, 'rows', table.thing)];
}

function addDescribedTables() {
  const inOverview = (told, place) => {
    for (const [id, table] of Object.entries(told?.tables ?? {}))
      if (!table.tab)
        OVERVIEW[place].push(() => [html('h3', table.heading), drawDescribedTable(id, table, 10)]);
  };
  inOverview(MAIN_RUN.report, 'tables');
  inOverview(DIFF, 'differences');
  const all = Object.assign({}, DIFF?.tables, ...DATA.runs.map(run => run.report.tables));
  for (const [id, {tab, heading}] of Object.entries(all)) {
    addView(id, tab, Boolean(tab), () => {
      const table = DIFF?.tables?.[id] ?? shownRun().report.tables?.[id];
      return [
        !DIFF?.tables?.[id] && oneRunBanner(),
        table ? card(heading, null, drawDescribedTable(id, table)) : notMeasured()
      ];
    });
  }
}

addDescribedTables();

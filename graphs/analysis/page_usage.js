// The footprints or functions that changed between two runs of the exact engine; see usage.h.

// `key` is that of their list in the comparison. Each of `figures` is a key, a title and a unit.
function drawChangedUsage(key, title, figures) {
  const figure = ([name, heading, unit]) =>
      bothValuesColumn(heading, unit, row => row.bad[name], row => row.good[name], null);
  const name = row => findFunction(row.function) ? functionLink(findFunction(row.function))
                                                 : html('span.name', row.function);
  const rows =
      DIFF[key].filter(row => isChosenEntry(row) &&
                           (!state.function || [state.function, undefined].includes(row.function)));
  const columns = [
    DIFF[key][0].function !== undefined && textColumn('Function', name, row => row.function),
    ranksColumn(),
    rows.some(row => countRanks(row.ranks) > 1) &&
        textColumn('Figures of', row => ranksLink(row.rank)),
    ...figures.map(figure),
  ];
  return card(title, null, drawTable({id: `changed-${key}`, columns, rows, firstRows: 10}),
              leftOut(DIFF, key, 'change'));
}

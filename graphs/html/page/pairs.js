// Pairs of accesses, with the source of both.

// The report puts the names of variables between backquotes.
function withCode(sentence) {
  return sentence.split('`').map((part, i) => i % 2 ? html('code', part) : part);
}

function isChosenPair(pair) {
  return isChosenPath(pair.first) || isChosenPath(pair.second);
}

// Both ends of a pair of accesses, side by side.
function drawPair(pair, firstTitle, secondTitle) {
  const end = (title, path) =>
      html('div.column', html('h3', title),
           path ? stackAndSource(path, 4).reverse() : remark('Not recorded.'));
  return html('div.halves', end(firstTitle, pair.first), end(secondTitle, pair.second));
}

// A table of the chosen function's pairs, and the source of one of them.
function drawPairs(id, pairs, columns, titles) {
  const rows = pairs.filter(isChosenPair);
  const open = rows.includes(viewOptions[id]) ? viewOptions[id] : rows[0];
  const opener = pair =>
      button(`${id}:pair:${pairs.indexOf(pair)}`, `Pair ${pairs.indexOf(pair) + 1}`,
             () => setOption(id, pair), {'aria-pressed': String(pair === open)});
  const ends =
      [siteColumn(titles[0], pair => pair.first), siteColumn(titles[1], pair => pair.second)];
  return [
    drawTable({
      id,
      rows,
      firstRows: 6,
      columns: [{title: '', show: opener, style: 'tight'}, ...ends, ...columns]
    }),
    open && drawPair(open, titles[0], titles[1]),
  ];
}

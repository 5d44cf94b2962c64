// Sortable tables, flat or as trees.

const FIRST_ROWS = 40;
// What the reader did to each table, by its id.
const tableMemories = new Map();

// A table whose usual order has changed starts afresh.
function tableMemory(id, sort) {
  if (!tableMemories.has(id) || tableMemories.get(id).usualSort !== sort)
    tableMemories.set(id, {sort, usualSort: sort, rising: false, limit: 0, toggled: new Map()});
  return tableMemories.get(id);
}

function textColumn(title, show, value = undefined) {
  return {title, show, value, style: ''};
}

// For sentences, which a narrow window would squeeze to a word on each line.
function proseColumn(title, show) {
  return {title, show, style: 'prose'};
}

function numberColumn(title, value, format = formatCount) {
  return {
    title,
    value,
    show: row => isAbsent(value(row)) ? '' : format(value(row)),
    style: 'number'
  };
}

function meter(share, text) {
  return html('span.meter', {style: {'--share': `${100 * Math.min(1, share || 0)}%`}}, text);
}

function shareColumn(title, share) {
  return numberColumn(title, share, value => meter(value, formatShare(value)));
}

// Sorts by the size of the change.
function changeColumn(title, change, unit) {
  const style = value => value > 0 ? 'more' : value < 0 ? 'less' : 'faint';
  const show = row => html(`span.${style(change(row))}`, formatChange(unit(row), change(row)));
  return {title, show, value: row => Math.abs(change(row)), style: 'number'};
}

function beforeAndAfter(unit) {
  const amount = side => ({
    title: titled(side),
    value: row => row[side],
    show: row => row[side] === undefined ? '' : formatAmount(unit(row), row[side]),
    style: 'number',
  });
  return [
    amount('good'), amount('bad'),
    changeColumn('Difference', row => row.bad - (row.good ?? 0), unit)
  ];
}

function ranksColumn(ranksOf = row => row.ranks) {
  const first = row => parseInt(ranksOf(row), 10);
  return {title: 'Ranks', show: row => ranksLink(ranksOf(row)), value: first, style: 'tight'};
}

function sortRows(rows, columns, memory) {
  const value = columns.find(column => column.title === memory.sort)?.value;
  if (!value)
    return rows;
  const keyed = rows.map(row => ({row, key: value(row) ?? -Infinity}));
  keyed.sort((a, b) => (Number(a.key > b.key) - Number(a.key < b.key)) * (memory.rising ? 1 : -1));
  return keyed.map(each => each.row);
}

function tableHeading(id, column, memory) {
  const isSorted = memory.sort === column.title;
  const sort = () => {
    memory.rising = isSorted ? !memory.rising : column.style !== 'number';
    memory.sort = column.title;
    redraw();
  };
  const order = isSorted && (memory.rising ? 'ascending' : 'descending');
  const title = column.value
      ? button(`${id}:sort:${column.title}`, column.title, sort, {class: 'link'})
      : column.title;
  return html(`th.${column.style}`, {scope: 'col', 'aria-sort': order}, title);
}

// The rows of a tree that are in sight, in order, up to `most`.
function visibleRows(table, memory, most) {
  const visible = [];
  const walk = (rows, depth) => {
    for (const row of sortRows(rows, table.columns, memory)) {
      if (visible.length >= most)
        return;
      const children = table.children?.(row) ?? [];
      const isOpen = children.length > 0 && (memory.toggled.get(row.key) ?? table.opens(row));
      visible.push({row, depth, isOpen, hasChildren: children.length > 0});
      if (isOpen)
        walk(children, depth + 1);
    }
  };
  walk(table.rows, 0);
  return visible;
}

function tableRow(table, memory, {row, depth, isOpen, hasChildren}) {
  const cells = table.columns.map(column => html(`td.${column.style}`, column.show(row)));
  const setOpen = opens => {
    memory.toggled.set(row.key, opens);
    redraw();
  };
  if (table.children) {
    const cell = cells[table.columns.findIndex(column => column.isTree)];
    const attributes = {
      class: 'link twig',
      'aria-expanded': String(isOpen),
      'aria-label': 'Unfold'
    };
    cell.prepend(hasChildren ? button(`${table.id}:open:${row.key}`, isOpen ? '\u25be' : '\u25b8',
                                      () => setOpen(!isOpen), attributes)
                             : html('span.twig'));
    cell.style.paddingLeft = `${8 + 12 * depth}px`;
  }
  const keys =
      hasChildren ? {ArrowRight: () => setOpen(true), ArrowLeft: () => setOpen(false)} : {};
  return html(table.isOdd?.(row) ? 'tr.odd' : 'tr', {onkeydown: event => handleKey(event, keys)},
              cells);
}

function stepThroughRows(event) {
  const cell = event.target.closest('td'), row = event.target.closest('tr');
  const enter = next => {
    const target =
        next?.cells[cell?.cellIndex ?? 0].querySelector('button') ?? next?.querySelector('button');
    target?.focus();
  };
  handleKey(event, {
    ArrowDown: () => enter(row.nextElementSibling),
    ArrowUp: () => enter(row.previousElementSibling),
  });
}

// A table has an `id`, `columns` and `rows`, and perhaps `sort` (a column's title), `isOdd(row)`
// and `firstRows`. A tree also has `children(row)`, `opens(row)`, a column that `isTree`, and a
// `key` in each row.
function drawTable(given) {
  const table = {...given, columns: given.columns.filter(Boolean)};
  if (!table.rows.length)
    return nothingChosen();
  const memory = tableMemory(table.id, table.sort);
  const limit = memory.limit || table.firstRows || FIRST_ROWS;
  const visible = visibleRows(table, memory, limit + 1);
  const showMore = () => {
    memory.limit = 4 * limit;
    redraw();
    const row = byId(table.id).querySelectorAll('tbody > tr')[limit];
    row.setAttribute('tabindex', '-1');
    if (row instanceof HTMLElement)
      (row.querySelector('button') ?? row).focus();
  };
  const head = html('tr', table.columns.map(column => tableHeading(table.id, column, memory)));
  const body = html('tbody', {onkeydown: stepThroughRows},
                    visible.slice(0, limit).map(each => tableRow(table, memory, each)));
  return [
    html('div.scroller', html('table', {id: table.id}, html('thead', head), body)),
    visible.length > limit && html('div', button(`${table.id}:more`, 'Show more rows', showMore)),
  ];
}

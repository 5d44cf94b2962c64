// Sets of ranks, which are texts such as "0-3,8", and columns, which graphs/render/rank_column.h
// defines.

// Pairs of a first and a last rank; null if the text is no set.
function parseRanks(text) {
  const parts = String(text).split(',').filter(part => part.trim());
  const matches = parts.map(part => /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part));
  const ranges = matches.map(match => match && [Number(match[1]), Number(match[2] ?? match[1])]);
  return ranges.every(range => range && range[0] <= range[1]) ? ranges : null;
}

function formatRanges(ranges) {
  return ranges.map(([first, last]) => first === last ? first : `${first}-${last}`).join(',');
}

// Sorted, and with those that touch joined.
function tidyRanges(ranges) {
  const tidy = [];
  for (const [first, last] of [...ranges].sort((a, b) => a[0] - b[0])) {
    const previous = tidy[tidy.length - 1];
    if (previous && first <= previous[1] + 1)
      previous[1] = Math.max(previous[1], last);
    else
      tidy.push([first, last]);
  }
  return tidy;
}

function joinRanks(sets) {
  return formatRanges(tidyRanges(sets.flatMap(parseRanks)));
}

function listRanks(text) {
  const span = ([first, last]) => Array.from({length: last - first + 1}, (_, i) => first + i);
  return parseRanks(text).flatMap(span);
}

function countRanks(text) {
  return sum(parseRanks(text).map(([first, last]) => last - first + 1));
}

function hasRank(text, rank) {
  return parseRanks(text).some(([first, last]) => first <= rank && rank <= last);
}

// The ranks in both sets, each of which must be tidy.
function commonRanks(a, b) {
  const ours = parseRanks(a), theirs = parseRanks(b), common = [];
  for (let i = 0, j = 0; i < ours.length && j < theirs.length;) {
    const first = Math.max(ours[i][0], theirs[j][0]), last = Math.min(ours[i][1], theirs[j][1]);
    if (first <= last)
      common.push([first, last]);
    if (ours[i][1] < theirs[j][1])
      i++;
    else
      j++;
  }
  return formatRanges(common);
}

// All that are not in a tidy set.
function otherRanks(text) {
  const bounds = [[0, -1], ...parseRanks(text), [2 ** 31, 0]];
  const gaps = bounds.slice(1).map(([first], i) => [bounds[i][1] + 1, first - 1]);
  return formatRanges(gaps.filter(([first, last]) => first <= last));
}

// "rank 5", "ranks 0-3,8", or "ranks 0,2,4,6,… (500)".
function describeRanks(text) {
  const count = countRanks(text), cut = String(text).length > 24 ? text.lastIndexOf(',', 20) : -1;
  const shown = cut < 0 ? text : `${text.slice(0, cut)},\u2026 (${formatCount(count)})`;
  return `${count === 1 ? 'rank' : 'ranks'} ${shown}`;
}

// Calls `visit(first, end, value)` for each run of ranks whose value is not 0.
function eachRun(column, visit) {
  let rank = 0;
  for (const token of column ? column.split(' ') : []) {
    const star = token.indexOf('*');
    const value = Number(star < 0 ? token : token.slice(0, star));
    const end = rank + (star < 0 ? 1 : Number(token.slice(star + 1)));
    if (value)
      visit(rank, end, value);
    rank = end;
  }
}

// The column that has 1 for each of the ranks.
function columnOfRanks(text) {
  const ranges = parseRanks(text);
  const gap = i => ranges[i][0] - (i ? ranges[i - 1][1] + 1 : 0);
  return ranges.map(([first, last], i) => `0*${gap(i)} 1*${last - first + 1}`).join(' ');
}

// `weighted` holds pairs of a column and its factor. Returns the sum for each of `size` ranks.
function addColumns(weighted, size) {
  const values = new Float64Array(size);
  for (const [column, factor] of weighted) {
    eachRun(column, (first, end, value) => {
      for (let rank = first; rank < end; rank++)
        values[rank] += value * factor;
    });
  }
  return values;
}

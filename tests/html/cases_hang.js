// The verdict, the map, the filters and the keyboard, on the hang of fabricate.c.
'use strict';

const assert = require('assert/strict');
const {column, tour} = require('./tour.js');

async function showsVerdict(browser, json) {
  assert.equal(await browser.text('h1'), 'hung no progress for 70 s. Rank 5 is the odd rank.');
  assert.equal((await browser.texts('.verdict > p'))[0], json.summary);
  assert.deepEqual(await browser.texts('.verdict .frames .name'), ['find_cell', 'main']);
  assert.equal(await browser.text('.verdict .here td:last-child'), 'line 13 of heat.c');
  await browser.click('.verdict .frames button', 'heat.c:3');
  assert.equal(await browser.text('.verdict .here td:last-child'), 'line 3 of heat.c');
}

async function coloursMap(browser) {
  const [barrier, receive, odd, alsoReceive] = await browser.cellColours('rank-map', [0, 4, 5, 6]);
  assert.equal(new Set([barrier, receive, odd]).size, 3);
  assert.equal(receive, alsoReceive);
  assert.match(await browser.text('.legend'),
               /in MPI_Barrier:ranks 0-3,7in MPI_Recv:ranks 4,6running:rank 5/);
  await browser.pick('Colour by', 'Time in MPI');
  assert.match(await browser.text('.legend'), /^1 ms on rank 08 ms on rank 7/);
  assert.equal(new Set(await browser.cellColours('rank-map', [0, 1, 2, 3, 4, 5, 6, 7])).size, 8);
}

async function filtersByRank(browser) {
  await browser.clickCell('rank-map', 4);
  assert.ok((await browser.texts('h2')).includes('Rank 4 (n0, pid 1004): in MPI'));
  await browser.clickCell('rank-map', 5, 'Shift');
  await browser.clickCell('rank-map', 7, 'Control');
  assert.deepEqual(await browser.filters(), ['4-5,7', '']);
  await browser.show('Stacks');
  assert.deepEqual((await column(browser, 'stacks', 2)).filter(Boolean),
                   ['ranks 4-5,7', 'rank 5', 'rank 7', 'rank 4']);
  await browser.show('MPI');
  assert.deepEqual((await browser.rows('sites'))[0].slice(0, 4),
                   ['MPI_Send in exchange heat.c:6', '29', '0 B', '19 ms']);
  await browser.click('button', 'Clear filters');
  assert.equal((await browser.rows('sites'))[0][1], '79');
}

async function filtersByFunction(browser) {
  await browser.show('Stacks');
  await browser.click('#stacks button', 'exchange');
  assert.deepEqual(await column(browser, 'stacks', 0), ['main', 'exchange', 'MPI_Recv']);
  await browser.show('Waits');
  assert.deepEqual(await column(browser, 'waits', 0), ['ranks 4,6']);
  await browser.show('Table');
  await browser.pick('Metric', 'MPI calls');
  assert.deepEqual(await browser.rows('lines'),
                   [['heat.c:6', '79', 'line 6 of heat.c'], ['heat.c:7', '2', 'line 7 of heat.c']]);
}

async function drawsWaits(browser) {
  await browser.show('Waits');
  const tops = [];
  for (const ranks of ['ranks 0-3,7', 'ranks 4,6', 'rank 5'])
    tops.push((await browser.locate('.box text', ranks)).y);
  assert.ok(tops[0] < tops[1] && tops[1] < tops[2]);
  assert.equal((await browser.texts('.arrow')).length, 3);
  assert.equal(await browser.text('.box.odd text'), 'rank 5\nrunning\nfind_cell heat.c:13');
  await browser.click('.box text', 'ranks 4,6');
  assert.deepEqual(await browser.filters(), ['4,6', '']);
}

async function pansAndZooms(browser) {
  await browser.show('Call graph');
  const main = () => browser.locate('.box text', 'main'), before = await main();
  await browser.drag(before.x + 5, before.y + 5, 90, 40);
  const dragged = await main();
  assert.deepEqual([dragged.x - before.x, dragged.y - before.y].map(Math.round), [90, 40]);
  assert.deepEqual(await browser.filters(), ['', '']);
  await browser.press('+', '+');
  assert.ok((await main()).width > 1.4 * before.width);
  await browser.click('button', 'Fit');
  assert.equal(Math.round((await main()).x), Math.round(before.x));
  await browser.click('.box text', 'relax');
  assert.deepEqual(await browser.texts('.label text'), ['5', '5']);
}

async function worksByKeyboard(browser) {
  const focused = () => browser.evaluate(() => document.activeElement.id);
  for (let presses = 0; presses < 30 && await focused() !== 'rank-map'; presses++)
    await browser.press('Tab');
  await browser.press('ArrowRight');
  assert.equal(await browser.text('.readout'), 'Rank 6 (n0, pid 1006): in MPI_Recv');
  await browser.press('Enter', 'ArrowLeft', 'ArrowLeft', 'Enter');
  assert.deepEqual(await browser.filters(), ['4', '']);
  await browser.press('Escape', '/', ...'rela', 'Enter', 'Escape', 'r', ...'7, 0-1', 'Enter',
                      'Escape');
  assert.deepEqual(await browser.filters(), ['0-1,7', 'relax']);
  await browser.press(']', 'ArrowRight', '[');
  assert.equal(await browser.text('[aria-selected=true]'), 'Stacks');
  await browser.click('#stacks .twig');
  assert.equal((await browser.rows('stacks')).length, 1);
  await browser.press('ArrowRight', 'ArrowDown', 'ArrowLeft');
  assert.deepEqual(await column(browser, 'stacks', 0), ['main', 'relax']);
}

async function refusesUnknownRanks(browser) {
  await browser.press('r', ...'99', 'Enter');
  assert.equal(await browser.evaluate(() => document.activeElement.validationMessage),
               'Give some of ranks 0-7, as in 0-3,8.');
  await browser.open('hang.html', 'view=no&ranks=x&function=no&metric=no&run=good&colour=no');
  assert.deepEqual(await browser.filters(), ['', '']);
  assert.equal(await browser.text('[aria-selected=true]'), 'Overview');
}

async function keepsChoicesInAddress(browser) {
  await browser.open('hang.html', 'view=table&ranks=5&metric=calls');
  assert.equal(await browser.text('h2'), 'MPI calls: 9');
  await browser.press('Escape');
  assert.equal(await browser.text('h2'), 'MPI calls: 86');
  await browser.back();
  assert.equal(await browser.text('h2'), 'MPI calls: 9');
}

async function tellsWaitsOfRank(browser) {
  await browser.clickCell('rank-map', 6);
  assert.match(await browser.text('#about-rank'),
               /^It waits for rank 5 in MPI_Recv.*Waiting for it: ranks 0-3,7\.$/);
  await browser.click('#about-rank button', 'rank 5');
  assert.equal(await browser.text('#about-rank'), 'Waiting for it: ranks 0-4,6-7.');
}

async function ownsUpToOpenCalls(browser) {
  const note = /The calls of ranks 0-4,6-7 that have not returned count as no time/;
  await browser.pick('Colour by', 'Time in MPI');
  for (const view of ['Overview', 'Call graph', 'Table', 'Flame graph', 'MPI']) {
    await browser.show(view);
    assert.match(await browser.text('#view'), note, view);
  }
  await browser.press('r', '5', 'Enter');
  assert.doesNotMatch(await browser.text('#view'), /not returned/);
}

async function followsFilterWithSource(browser) {
  const shownLine = () => browser.text('.here td:last-child');
  await browser.show('Stacks');
  await browser.click('#stacks button', 'heat.c:7');
  assert.equal(await shownLine(), 'line 7 of heat.c');
  await browser.click('#stacks button', 'rank 5');
  assert.equal(await shownLine(), 'line 13 of heat.c');
  await browser.press('Escape', '/', ...'relax', 'Enter');
  assert.equal(await shownLine(), 'line 10 of heat.c');
}

async function drawsMessages(browser) {
  await browser.show('Messages');
  assert.deepEqual((await browser.rows('message-pairs'))[0], ['rank 7', 'rank 6', '10', '8 kB']);
  await browser.clickCell('message-matrix', 2 * 8 + 3);
  assert.deepEqual(await browser.filters(), ['2-3', '']);
  await browser.press('Home', 'ArrowDown');
  assert.equal(await browser.text('.readout'), 'From rank 3 to rank 2: 4 kB');
}

async function keepsTextAsText(browser) {
  const markup = '</script><img src=x onerror=alert(1)>';
  assert.equal((await browser.texts('.frames .name'))[0], markup);
  assert.equal((await browser.texts('.frames .where'))[0], '<b>.c:1');
  assert.ok((await browser.text('.verdict h3')).includes(`${markup}<!--\\x1b`));
  await tour(browser);
  await browser.open('markup.html', 'view=graph&metric=calls&function=__proto__');
  assert.deepEqual((await browser.texts('.box text')).sort(),
                   ['__proto__', 'main', 'mark </script>']);
}

async function saysSourceIsLeftOut(browser) {
  assert.equal(await browser.text('.verdict .source'), 'Source was left out of this page.');
  await tour(browser);
}

async function listsMisuses(browser, json) {
  assert.deepEqual(await browser.texts('.verdict + .card p'),
                   json.findings.map(found => found.summary));
}

module.exports = [
  ['hang', 'the verdict comes first, with the suspect\'s stack and source', showsVerdict],
  ['hang', 'the map is coloured by state or by a metric', coloursMap],
  ['hang', 'choosing ranks filters the other views', filtersByRank],
  ['hang', 'choosing a function filters the other views', filtersByFunction],
  ['hang', 'the waits lead down to the suspect', drawsWaits],
  ['hang', 'the call graph pans and zooms', pansAndZooms],
  ['hang', 'the keyboard does it all', worksByKeyboard],
  ['hang', 'a wrong filter is refused, and a wrong address ignored', refusesUnknownRanks],
  ['hang', 'the address keeps the choices, and Back undoes one', keepsChoicesInAddress],
  ['hang', 'a click on a rank tells whom it waits for, and who waits for it', tellsWaitsOfRank],
  ['hang', 'time in MPI says that calls which have not returned are not in it', ownsUpToOpenCalls],
  ['hang', 'the source beside the stacks is always of the chosen ranks', followsFilterWithSource],
  ['hang', 'messages form a matrix of senders and receivers', drawsMessages],
  ['markup', 'names of functions, files, marks and hosts stay text', keepsTextAsText],
  ['misuses', 'the misuses follow the verdict', listsMisuses],
  ['bare', 'every view works without source', saysSourceIsLeftOut],
];

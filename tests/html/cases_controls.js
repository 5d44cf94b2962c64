// The fields, the focus, the wheel, Back and the theme, which all pages share.
'use strict';

const assert = require('assert/strict');

const focused = browser => browser.evaluate(() => document.activeElement.textContent.slice(0, 40));
const boxWidth = async browser => Math.round((await browser.locate('.box rect')).width);

async function keepsFirstClick(browser) {
  await browser.press('r', '4');
  await browser.show('Stacks');
  assert.equal(await browser.text('[aria-selected=true]'), 'Stacks');
  assert.deepEqual(await browser.filters(), ['4', '']);
  await browser.press('r', '6');
  await browser.click('#stacks button', 'exchange');
  assert.deepEqual(await browser.filters(), ['6', 'exchange']);
  await browser.press('/', ...'main');
  await browser.click('h2');
  assert.match(await browser.evaluate(() => location.hash), /ranks=6&function=main/);
  await browser.press('/', ...'relax', 'Tab');
  assert.match(await browser.evaluate(() => location.hash), /function=relax/);
}

// These clicks change no filter, and the redraw for the typed one follows them.
async function keepsWhatWasOpened(browser) {
  await browser.press('r', '5');
  await browser.click('.verdict .frames button', 'heat.c:3');
  assert.equal(await browser.text('.verdict .source p'), 'heat.c:3');
  assert.deepEqual(await browser.filters(), ['5', '']);
  await browser.press('/', ...'main');
  await browser.click('summary');
  assert.match(await browser.evaluate(() => location.hash), /function=main/);
  assert.deepEqual(await browser.texts('details[open]'), []);
}

async function selectsOldText(browser) {
  await browser.open('hang.html', 'ranks=4&function=main');
  await browser.press('r', '6', 'Enter', 'Escape', '/', ...'relax', 'Enter');
  assert.deepEqual(await browser.filters(), ['6', 'relax']);
  await browser.press('Escape', 'r', '7', 'Tab', ...'exch', 'Enter');
  assert.deepEqual(await browser.filters(), ['7', 'exchange']);
}

async function offersMatches(browser) {
  await browser.press('/', ...'RELAX', 'Enter');
  assert.deepEqual(await browser.filters(), ['', 'relax']);
  await browser.press('Escape', 'Escape', '/', ...'mpi_', 'Enter');
  assert.equal(await browser.evaluate(() => location.hash), '#all');
  assert.equal(await browser.text('#matches p'), '3 functions match. Choose one.');
  const names = await browser.texts('#matches button');
  assert.deepEqual([...names].sort(), ['MPI_Barrier', 'MPI_Recv', 'MPI_Send']);
  await browser.press('ArrowDown', 'ArrowDown', 'Enter');
  assert.deepEqual(await browser.filters(), ['', names[1]]);
  await browser.press('Escape', '/', ...'mpi');
  await browser.click('#matches button', 'MPI_Barrier');
  assert.deepEqual(await browser.filters(), ['', 'MPI_Barrier']);
  await browser.press('Escape', '/', ...'mpi');
  await browser.click('#top strong');
  assert.deepEqual(await browser.filters(), ['', 'MPI_Barrier']);
  assert.deepEqual(await browser.texts('#matches *'), []);
}

async function keepsFocus(browser) {
  await browser.open('uneven.html', 'view=table&ranks=1');
  await browser.click('button', 'Clear filters');
  assert.equal(await focused(browser), 'Table');
  await browser.open('even.html', 'metric=calls');
  await browser.click('button', 'Show more rows');
  assert.equal(await browser.evaluate(() => document.activeElement.closest('tr')?.sectionRowIndex),
               8);
}

async function leavesWheelToPage(browser) {
  await browser.resize(1280, 500);
  await browser.show('Call graph');
  const before = await boxWidth(browser);
  await browser.wheel(200, 350, -200, 'Control');
  await browser.until(async () => await boxWidth(browser) > 1.2 * before);
  await browser.until(() => browser.evaluate(() => location.hash.includes('camera')));
  await browser.back();
  assert.equal(await boxWidth(browser), before);
  await browser.evaluate(() => scrollTo(0, 0));
  await browser.wheel(200, 350, 100);
  await browser.until(() => browser.evaluate(() => scrollY > 0));
  assert.equal(await boxWidth(browser), before);
}

async function undoesZooms(browser) {
  await browser.show('Call graph');
  const before = await boxWidth(browser);
  await browser.click('.tools button', '+');
  const closer = await boxWidth(browser);
  await browser.click('.tools button', '+');
  for (const width of [closer, before]) {
    assert.ok(await boxWidth(browser) > width);
    await browser.back();
    assert.equal(await boxWidth(browser), width);
  }
  await browser.show('Flame graph');
  await browser.click('.flame button', 'relax');
  assert.ok(!(await browser.texts('.flame button')).includes('find_cell'));
  await browser.back();
  assert.ok((await browser.texts('.flame button')).includes('find_cell'));
}

async function keepsTheme(browser) {
  const isDark = () => browser.evaluate(
      () => parseInt(getComputedStyle(document.body).backgroundColor.slice(4), 10) < 50);
  assert.ok(!await isDark());
  for (const dark of [true, false]) {
    await browser.press('t');
    await browser.reload();
    assert.equal(await isDark(), dark);
  }
  if (!browser.protocol.preferTheme)
    return;
  await browser.ask('preferTheme', 'dark');
  await browser.until(isDark);
  await browser.ask('preferTheme', 'light');
}

module.exports = [
  ['hang', 'the first click after typing a filter counts, and so does the filter', keepsFirstClick],
  ['hang', 'a frame or a thread that such a click opens or folds stays so', keepsWhatWasOpened],
  ['hang', 'the key for a field selects its old text', selectsOldText],
  ['hang', 'the function field takes any case, and asks which of several matches', offersMatches],
  ['even', 'the focus goes on from a button that has gone', keepsFocus],
  ['hang', 'the wheel scrolls the page over a graph, and zooms with Ctrl', leavesWheelToPage],
  ['hang', 'Back undoes each zoom of a graph or a flame graph', undoesZooms],
  ['hang', 'the theme follows the system and a key, and outlives a reload', keepsTheme],
];

// What holds of every view of every page.
'use strict';

const assert = require('assert/strict');

function flaws() {
  const view = document.getElementById('view');
  return [
    !view.querySelector('h2') && 'no card',
    /undefined|\bNaN\b(?! and infinity)|Infinity|\[object|\bnull\b/.exec(view.innerText)?.[0],
    document.querySelector('img, i, .frames b') && 'the user\'s text became an element',
    document.documentElement.scrollWidth > innerWidth && 'wider than the window',
    [...view.querySelectorAll('td .name, td .where')].some(
        name => name.getBoundingClientRect().height > 24) &&
        'a name is broken across lines',
    [...view.querySelectorAll('td')].some(cell => cell.textContent.length > 40 &&
                                              cell.offsetWidth < 100) &&
        'a sentence is squeezed into a narrow column',
    [...view.querySelectorAll('.box text')].some(text => 12 * text.getScreenCTM().a < 10.9) &&
        'a graph opens with small text',
  ].filter(Boolean);
}

// Goes through all views by keyboard, back to the first.
async function tour(browser) {
  const titles = await browser.texts('#tabs button');
  for (const title of titles) {
    assert.equal(await browser.text('[aria-selected=true]'), title);
    assert.deepEqual([title, ...await browser.evaluate(flaws)], [title]);
    await browser.press(']');
  }
  return titles;
}

// The texts of a table's column.
async function column(browser, id, index) {
  return (await browser.rows(id)).map(row => row[index]);
}

module.exports = {
  column,
  tour
};

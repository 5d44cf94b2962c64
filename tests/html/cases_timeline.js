// The Timeline view. tests/report/fabricate_course.c tells what the job does.
'use strict';

const assert = require('assert/strict');
const {tour} = require('./tour.js');

const heading = async browser => (await browser.texts('h2'))[1];
const heavy = async (browser, list) =>
    (await browser.rows(`heavy-${list}`)).map(row => [row[0], ...row.slice(2)].join(' '));

// The middle of a rank's row at a second of the run, from the corner of the heat map.
function pointOf(browser, rank, second) {
  return browser.evaluate((wanted, ns) => {
    const {timeline} = shownRun().report, tops = rowEdges(timeline);
    const row = timeline.rows.findIndex(each => hasRank(each.ranks, wanted));
    return [timeScale(timeline, cardWidth())(ns), (tops[row] + tops[row + 1]) / 2];
  }, rank, second * 1e9);
}

async function colourOf(browser, rank, second) {
  const read = ([x, y]) => byId('heat-map').getContext('2d').getImageData(x, y, 1, 1).data.join();
  return browser.evaluate(read, await pointOf(browser, rank, second));
}

async function placeOf(browser, rank, second) {
  const box = await browser.locate('#heat-map'), [x, y] = await pointOf(browser, rank, second);
  return [box.x + x, box.y + y];
}

async function choosesByMouse(browser) {
  await tour(browser);
  await browser.show('Timeline');
  assert.equal(await colourOf(browser, 5, 11), await colourOf(browser, 4, 11));
  assert.notEqual(await colourOf(browser, 5, 51), await colourOf(browser, 4, 51));
  const [from, y] = await placeOf(browser, 0, 41), [to] = await placeOf(browser, 0, 59);
  await browser.drag(to, y, from - to, 0);
  assert.equal(await heading(browser), 'Heavy paths from 40 s to 60 s, on ranks 0-7');
  await browser.clickAt(...await placeOf(browser, 5, 71));
  assert.equal(await heading(browser), 'Heavy paths from 40 s to 60 s, on rank 5');
  assert.deepEqual(await heavy(browser, 'sampled'),
                   ['rebuild_table heat.c:25 66.7% 22.2%', 'relax heat.c:9 30.0% 70.0%']);
  assert.equal(await browser.text('.here td:last-child'), 'line 25 of heat.c');
  await browser.click('button', 'Whole run');
  assert.equal(await heading(browser), 'Heavy paths from 0 s to 80 s, on rank 5');
  await browser.back();
  assert.equal(await heading(browser), 'Heavy paths from 40 s to 60 s, on rank 5');
}

async function listsEveryFinding(browser, json) {
  const overview = await browser.text('#view');
  assert.ok(json.findings.length > 1);
  json.findings.forEach(found => assert.ok(overview.includes(found.summary), found.summary));
  await browser.click('#view button', 'See Timeline');
  assert.equal(await browser.text('[aria-selected=true]'), 'Timeline');
}

async function choosesByKeys(browser) {
  await browser.show('Timeline');
  await browser.evaluate(() => byId('timeline').focus());
  await browser.press('End', 'ArrowLeft', 'Shift+ArrowLeft', 'ArrowDown', 'ArrowDown', 'Enter');
  assert.equal(await heading(browser), 'Heavy paths from 74 s to 78 s, on rank 2');
  assert.deepEqual(await heavy(browser, 'growing'), ['remember heat.c:16 10 MB 190 MB']);
  assert.equal(await browser.text('.readout'),
               'From 74 s to 76 s: 30.0% on rank 2; 4 steps a second');
  await browser.press('Escape');
  assert.equal(await heading(browser), 'Heavy paths from 0 s to 80 s, on rank 2');
}

async function marksFinding(browser, json) {
  await browser.show('Timeline');
  const timed = json.findings.filter(finding => finding.since_ns);
  const number = timed.findIndex(finding => finding.rule === 'slowdown') + 1;
  const badge = await browser.locate('.onset .badge', String(number));
  const [x] = await placeOf(browser, 5, 40);
  assert.ok(Math.abs(badge.x + badge.width / 2 - x) < 4);
  const vermilion = '213,94,0,255';
  assert.equal(await colourOf(browser, 5, 39.6), vermilion);
  assert.notEqual(await colourOf(browser, 4, 39.6), vermilion);
  await browser.click('button', 'Paths since 40 s');
  assert.equal(await heading(browser), 'Heavy paths from 40 s to 80 s, on rank 5');
}

async function marksLeak(browser, json) {
  await browser.show('Timeline');
  const timed = json.findings.filter(finding => finding.since_ns);
  const place = timed.findIndex(finding => finding.rule === 'memory-leak');
  assert.ok(await browser.locate('.onset .badge', String(place + 1)));
  await browser.click(`[data-key="onset:${place + 1}"]`);
  assert.match(await heading(browser), /to 80 s, on rank 2$/);
  assert.match((await heavy(browser, 'growing'))[0], /^remember heat.c:16/);
  assert.notEqual(await colourOf(browser, 2, 25), await colourOf(browser, 2, 35));
}

async function keepsOddRanks(browser) {
  await browser.show('Timeline');
  await browser.pick('Colour by', 'Blocked');
  assert.notEqual(await colourOf(browser, 598, 21), await colourOf(browser, 598, 23));
  await browser.hover(...await placeOf(browser, 598, 21));
  assert.match(await browser.text('.readout'), /5\.0% on rank 598, the oddest of ranks 597-599/);
  await browser.clickAt(...await placeOf(browser, 5, 71));
  assert.equal(await heading(browser), 'Heavy paths from 0 s to 80 s, on rank 5');
  assert.equal((await heavy(browser, 'sampled'))[1], 'rebuild_table heat.c:25 33.4%');
}

module.exports = [
  ['course', 'dragging chooses a span and a click a rank, whose paths are shown', choosesByMouse],
  ['course', 'the keyboard does the same', choosesByKeys],
  ['course', 'the overview has every finding', listsEveryFinding],
  ['course', 'a finding is marked at its time and rank, and leads to its paths', marksFinding],
  ['course', 'a leak is marked too, and leads to the memory of its rank', marksLeak],
  ['wide-course', 'one odd rank shows in its block, and a slow one has a row', keepsOddRanks],
];

// The views of what only some runs measure.
'use strict';

const assert = require('assert/strict');
const fs = require('fs');
const {tour} = require('./tour.js');

const marked = browser => browser.texts('.halves .here td:last-child');

async function showsWastePair(browser) {
  await browser.show('Waste');
  assert.deepEqual((await browser.rows('dead-stores'))[0].slice(1, 3),
                   ['clear <i>.c:9', 'fill <i>.c:15']);
  assert.deepEqual((await marked(browser)).map(line => line.trim()),
                   ['cells[i] = 0; /* </script><img src=x> */', 'cells[i] = i;']);
  assert.equal((await browser.rows('dead-stores-groups'))[0][0], 'clear (<i>.c:9)');
  await browser.click('button', 'Function');
  assert.equal((await browser.rows('dead-stores-groups'))[0][0], 'clear (<i>.c)');
}

async function showsFootprint(browser, json) {
  await browser.show('Footprint');
  const [{intervals, data_blocks: blocks}] = json.footprint;
  assert.equal((await browser.rows('footprints'))[0][2], blocks.toLocaleString('en-US'));
  const heights = await browser.evaluate(
      () => [...document.querySelector('polyline').points].map(point => point.y));
  assert.equal(heights.length, 2 * intervals.length);
  const counts = intervals.map(interval => interval.data_blocks);
  assert.equal(heights.indexOf(Math.min(...heights)), 2 * counts.indexOf(Math.max(...counts)));
}

async function showsFunction(browser) {
  await tour(browser);
  await browser.show('Functions');
  await browser.click('#functions button', 'fill');
  assert.deepEqual(await browser.rows('callers'), [['main <i>.c:19', '1']]);
  assert.deepEqual((await browser.rows('addresses'))[0].slice(2, 4), ['32 KiB', '32 KiB']);
  assert.ok((await browser.texts('.chart rect')).includes('4 B: 4,095'));
  await browser.click('#callers button', 'main');
  assert.deepEqual((await browser.rows('callees')).map(row => row[0]).sort(),
                   ['clear <i>.c:7', 'fill <i>.c:13']);
  assert.match((await browser.rows('partitions'))[0][0], /^main /);
  await browser.click('button', '32 KiB');
  assert.deepEqual(await browser.rows('partitions'), []);
}

async function hasNoSource(browser) {
  assert.ok(!fs.readFileSync('exact-bare.html', 'utf8').includes('cells[i] = i'));
  await tour(browser);
}

async function showsSharing(browser) {
  assert.match(await browser.text('.verdict + .card p'),
               /^False sharing on ranks 0-1 takes about 15\.0% .* exchange heat\.c:6/);
  await browser.click('#view button', 'See Sharing');
  assert.equal((await browser.texts('h2'))[0], 'Sharing between the threads of rank 1');
  assert.deepEqual(await marked(browser), ['line 6 of heat.c', 'line 10 of heat.c']);
  await browser.click('p button', 'rank 0');
  await browser.clickCell('thread-matrix', 2);
  assert.equal(await browser.text('.readout'),
               'Between thread 1 (worker, 1001) and thread 0 (main, 1000): 100 ms');
  await browser.click('button', 'Write after write');
  const [untouched, stored, back] = await browser.cellColours('thread-matrix', [0, 1, 2]);
  assert.ok(back === untouched && stored !== untouched);
}

async function showsWrongNumber(browser, json) {
  await tour(browser);
  await browser.show('Values');
  const [origin] = json.values.origins, [row] = await browser.rows('origins');
  assert.deepEqual([row[0], ...row.slice(3)], ['rank 2', 'computed here', origin.good, origin.bad]);
  const marks = await browser.texts('#origins mark'), same = origin.bad.length - marks[1].length;
  assert.deepEqual(marks, [origin.good.slice(same), origin.bad.slice(same)]);
  assert.ok(origin.good.startsWith(origin.bad.slice(0, same)) && marks[0][0] !== marks[1][0]);
  assert.match(await browser.text('.here'), /MPI_Sendrecv\(&heat\[CELLS\]/);
  assert.equal(await browser.text('.box.odd text'), 'rank 2\nMPI_Sendrecv #40');
  assert.equal((await browser.texts('.arrow')).length, 3);
  await browser.clickCell('spread-map', 0);
  assert.deepEqual((await browser.rows('spread')).map(each => [each[0], each[3]]),
                   [['rank 0', 'rank 3, 2 hops']]);
}

module.exports = [
  ['values', 'the first wrong number has its digits marked, and its spread', showsWrongNumber],
  ['exact', 'a dead store has both its lines of source, as text', showsWastePair],
  ['exact', 'the footprint has a step for each interval', showsFootprint],
  ['exact', 'a function has callers, callees, locality, addresses and partitions', showsFunction],
  ['exact-bare', 'the function profile has no source either', hasNoSource],
  [
    'threaded', 'false sharing is on the overview, and leads to a matrix and its lines',
    showsSharing
  ],
];

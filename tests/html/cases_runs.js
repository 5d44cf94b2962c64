// Tables and graphs of LAMMPS, of a sampled job, and of jobs too large for a page.
'use strict';

const assert = require('assert/strict');
const fs = require('fs');
const {tour} = require('./tour.js');

const count = value => value.toLocaleString('en-US');
const numberIn = text => Number(text.replace(/,/g, ''));
const rowOf = (rows, name) => rows.find(row => row[0] === name);

async function agreesWithJson(browser, json) {
  // So short a run has a timeline only on a slow machine.
  assert.deepEqual(
      (await tour(browser)).filter(tab => tab !== 'Timeline'),
      ['Overview', 'Call graph', 'Table', 'Flame graph', 'MPI', 'Messages', 'Threads']);
  await browser.open('lammps.html', 'view=table&metric=calls');
  await browser.click('button', 'Bottom-up');
  const rows = await browser.rows('bottom-up');
  for (const [name, calls] of Object.entries(json.calls))
    assert.equal(rowOf(rows, name)[3], count(calls), name);

  await browser.click('th button', 'Self');
  assert.equal((await browser.rows('bottom-up'))[0][3], '0');
  await browser.click('th button', 'Self');
  await browser.click('#bottom-up button.twig');
  const [callee, ...below] = await browser.rows('bottom-up');
  const callers = below.slice(0, below.findIndex(row => row[0].startsWith('MPI_')));
  assert.ok(callers.some(row => row[0] === 'CommBrick::forward_comm'));
  assert.equal(callers.reduce((sum, row) => sum + numberIn(row[3]), 0), numberIn(callee[3]));
}

async function searchesGraph(browser) {
  await browser.open('lammps.html', 'view=graph&metric=calls');
  const boxes = await browser.evaluate(() => [...document.querySelectorAll('.box rect')].map(
                                           box => box.getBoundingClientRect().toJSON()));
  const overlap = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(boxes.length > 10 && !boxes.some(a => boxes.some(b => overlap(a, b))));
  assert.ok(!(await browser.texts('.box text')).includes('MPI_Cart_create'));
  await browser.click('input[type=search]');
  await browser.press(...'cart_cr');
  assert.equal(await browser.text('.box.found text'), 'MPI_Cart_create');
  await browser.click('.box.found');
  await browser.show('Table');
  assert.equal((await browser.texts('h2')).pop(), 'MPI calls: 2');
}

async function zoomsFlame(browser) {
  await browser.open('lammps.html', 'view=flame&metric=calls');
  const width = async name => Math.round((await browser.locate('.flame button', name)).width);
  assert.ok(await width('CommBrick::forward_comm') < await width('All') / 2);
  await browser.click('.flame button', 'CommBrick::forward_comm');
  assert.equal(await width('CommBrick::forward_comm'), await width('All'));
  assert.equal(await width('MPI_Send'), Math.round(await width('All') / 3));
  await browser.press('ArrowUp', 'f');
  assert.equal(await browser.text('.flame .chosen'), 'Verlet::run');
}

async function fitsNarrowWindow(browser) {
  await browser.resize(720);
  await browser.open('lammps.html', 'metric=calls');
  await tour(browser);
}

async function leadsToHottestLine(browser) {
  await browser.click('#busiest button.name');
  assert.deepEqual(await browser.filters(), ['', 'relax']);
  assert.equal(await browser.text('#about-function .here td:last-child'), 'line 60 of heat.c');
  assert.ok(await browser.evaluate(
      () => document.querySelector('.here').getBoundingClientRect().bottom < innerHeight));
  await browser.click('#lines button', 'heat.c:61');
  assert.equal(await browser.text('#about-function .here td:last-child'), 'line 61 of heat.c');
}

// Each rank also spent 2 s in MPI_Init.
async function hasOneTimeInMpi(browser, json) {
  const {least, most, total} = json.mpi_time.time_ns;
  assert.deepEqual([least, most], [210e6, 4260e6]);
  assert.match(await browser.text('.legend'), /^210 ms on rank 54\.26 s on rank 0/);
  await browser.clickCell('rank-map', 1);
  assert.match(
      await browser.text('#about-rank'),
      /^Of its 4\.21 s in MPI, it spent 4\.1 s in MPI_Allreduce .* waited there for rank 5\./);
  await browser.open('uneven.html', 'view=table&metric=time');
  assert.equal(await browser.text('h2'), `Time in MPI: ${(total / 1e9).toFixed(1)} s`);
}

async function blanksFilteredPairs(browser) {
  await browser.open('even.html', 'view=messages&ranks=0');
  const readout = async (from, to) => {
    const box = await browser.locate('#message-matrix'),
          [x, y] = await browser.cellPoint('message-matrix', 4 * from + to);
    await browser.hover(box.x + x + 5, box.y + y + 5);
    return browser.text('.readout');
  };
  assert.equal(await readout(0, 1), 'From rank 0 to rank 1: 8 B');
  assert.equal(await readout(0, 3), 'From rank 0 to rank 3: 0 B');
  assert.equal(await readout(1, 2), 'From rank 1 to rank 2: left out by the filter');
}

async function foldsUnnamedFrames(browser) {
  await browser.show('Call graph');
  assert.match(await browser.text('.box.unnamed text'), /^liba\.so\S*\n2 more\nlibd\.so\S*$/);
}

async function staysExactWhereItCounts(browser, json) {
  assert.ok(fs.statSync('crowded.html').size < 5.5e6);
  await browser.pick('Colour by', 'MPI calls');
  assert.match(await browser.text('.legend'), /^399,999 on rank 5400,000 on rank 0/);
  await browser.open('crowded.html', 'view=table&metric=time');
  assert.doesNotMatch(await browser.text('#view'), /estimate/);
  await browser.press('r', ...'999', 'Enter');
  assert.match(await browser.text('#view'), /of this is an estimate/);
  const total = await browser.evaluate('() => callTree()[0].total');
  assert.ok(Math.abs(total / json.mpi_time.time_ns.most - 1) < 1e-12);
  await browser.open('crowded.html', 'view=messages');
  assert.deepEqual((await browser.rows('message-pairs'))[0],
                   ['ranks 0-7', 'ranks 8-15', '64', '512 B']);
}

async function joinsLightPaths(browser) {
  await browser.show('Table');
  assert.equal(await browser.text('h2'), 'MPI calls: 32,000');
  const rows = await browser.rows('top-down');
  assert.deepEqual([rowOf(rows, '[small callees]')[1], rowOf(rows, 'heavy')[1]],
                   ['31,000', '1,000']);
}

async function showsDescribedTable(browser) {
  const rows = [['rank 5', 'calls', '999, usually 1,000', 'MPI_Bcast in part1 heat.c:1']];
  for (const [choice, expected] of [['', rows], ['ranks=4-5', rows], ['ranks=6', []],
                                    ['function=part1', rows], ['function=part2', []]]) {
    await browser.open('crowded.html', choice);
    assert.deepEqual(await browser.rows('outliers'), expected, choice);
  }
}

module.exports = [
  ['lammps', 'the table agrees with --json, sorts and unfolds', agreesWithJson],
  ['lammps', 'a search brings a light function into the call graph', searchesGraph],
  ['lammps', 'the flame graph zooms', zoomsFlame],
  ['lammps', 'every view is legible at 720 pixels', fitsNarrowWindow],
  ['uneven', 'a click on the hottest function leads to its line', leadsToHottestLine],
  [
    'uneven', 'time in MPI is that of the report, and a rank tells whom it waited for',
    hasOneTimeInMpi
  ],
  ['even', 'pairs that a filter leaves out are not called empty', blanksFilteredPairs],
  ['even', 'a chain of unnamed frames is one box', foldsUnnamedFrames],
  ['crowded', 'counts and each rank\'s total stay exact', staysExactWhereItCounts],
  ['crowded', 'a described table has its cells, and obeys the filters', showsDescribedTable],
  ['bushy', 'the lightest paths are joined, and nothing is lost', joinsLightPaths],
];

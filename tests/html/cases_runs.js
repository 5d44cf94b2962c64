// Tables and graphs of a diff, of LAMMPS, and of jobs too large for a page.
'use strict';

const assert = require('assert/strict');
const fs = require('fs');
const {tour} = require('./tour.js');

const count = value => value.toLocaleString('en-US');
const numberIn = text => Number(text.replace(/,/g, ''));
const rowOf = (rows, name) => rows.find(row => row[0] === name);

async function namesChange(browser, json) {
  assert.equal(await browser.text('h1'), 'different Rank 2 is the first suspect.');
  assert.equal((await browser.texts('.verdict > p'))[0], json.summary);
  assert.match(await browser.text('.verdict .here'), /MPI_Get\(/);
  const [ranks, site, , ...values] = (await browser.rows('changed-paths'))[0];
  assert.match(site, /^MPI_Get in fetch_halo heat\.c:\d+$/);
  assert.deepEqual([ranks, ...values], ['rank 2', '100', '90', '\u221210']);
  await tour(browser);
}

async function showsBothRuns(browser) {
  await browser.show('Table');
  assert.deepEqual(rowOf(await browser.rows('top-down-difference'), 'MPI_Get'),
                   ['MPI_Get', '600', '580', '\u221220', '\u221220']);
  await browser.show('Call graph');
  assert.deepEqual(await browser.texts('.label.less text'), ['\u221220', '\u221220', '\u221220']);
  await browser.show('Flame graph');
  await browser.click('.flame button', 'MPI_Get \u221220');
  assert.match(await browser.text('.readout'), /^MPI_Get: 580, was 600 \(\u221220\)/);
  for (const [run, calls] of [['Good', 600], ['Bad', 580]]) {
    await browser.click('#filters button', run);
    assert.match(await browser.text('.readout'), new RegExp(`^MPI_Get: ${calls} `));
  }
  await browser.open('diff.html', 'view=graph&ranks=0-1');
  assert.deepEqual(await browser.texts('.label.less, .label.more'), []);
}

async function comparesUnlikeRuns(browser) {
  assert.match(await browser.text('#view'), /No record of rank 2\./);
  for (const run of ['Good', 'Bad', 'Difference']) {
    await browser.click('#filters button', run);
    await tour(browser);
  }
}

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
  assert.equal(await browser.text('h2'), 'MPI calls: 2');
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
  ['diff', 'the changed call comes first, with its source', namesChange],
  ['diff', 'the table and graphs show both runs and their difference', showsBothRuns],
  ['patchy', 'every view works on runs that have little in common', comparesUnlikeRuns],
  ['lammps', 'the table agrees with --json, sorts and unfolds', agreesWithJson],
  ['lammps', 'a search brings a light function into the call graph', searchesGraph],
  ['lammps', 'the flame graph zooms', zoomsFlame],
  ['crowded', 'counts and each rank\'s total stay exact', staysExactWhereItCounts],
  ['crowded', 'a described table has its cells, and obeys the filters', showsDescribedTable],
  ['bushy', 'the lightest paths are joined, and nothing is lost', joinsLightPaths],
];

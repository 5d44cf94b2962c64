// The pages of two runs.
'use strict';

const assert = require('assert/strict');
const {column, tour} = require('./tour.js');

const rowOf = (rows, name) => rows.find(row => row[0].startsWith(name));
// The two lines of fetch_halo in examples/heat.c, as the overview has them.
const changedLines = json => json.paths.map(change => change.stack.at(-2).line)
                                 .sort((a, b) => a - b)
                                 .map(line => `rank 2: 90, was 100 at heat.c:${line}`);

async function namesChange(browser, json) {
  assert.equal(await browser.text('h1'), 'different Rank 2 is the first suspect.');
  assert.equal((await browser.texts('.verdict > p'))[0], json.summary);
  assert.match(await browser.text('.verdict .here'), /MPI_Get\(/);
  const [ranks, site, , ...values] = (await browser.rows('changed-paths'))[0];
  assert.match(site, /^MPI_Get in fetch_halo heat\.c:\d+$/);
  assert.deepEqual([ranks, ...values], ['rank 2', '100', '90', '\u221210']);
  await tour(browser);
}

async function showsBothRuns(browser, json) {
  await browser.show('Table');
  assert.deepEqual(rowOf(await browser.rows('top-down-difference'), 'MPI_Get'),
                   ['MPI_Get', '600', '580', '\u221220', '\u221220', changedLines(json).join('')]);
  await browser.show('Call graph');
  const labels = await browser.texts('.label.less text');
  assert.equal(labels.filter(line => line === '\u221220').length, 3);
  assert.ok(labels.join().includes(['\u221220', '580, was 600', ...changedLines(json)].join()));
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

async function comparesLinesAndSites(browser, json) {
  await browser.open('diff.html', 'view=table&function=fetch_halo');
  const changed = (await browser.rows('lines')).slice(0, 2).map(row => `${row[4]} at ${row[0]}`);
  assert.deepEqual(changed.sort(), changedLines(json));
  assert.deepEqual((await browser.rows('lines'))[0].slice(1, 4), ['300', '290', '\u221210']);
  await browser.show('MPI');
  const [site, calls, , , ranks] = (await browser.rows('changed-sites'))[0];
  assert.match(site, /^MPI_Get/);
  assert.deepEqual([calls, ranks], ['\u221210 290, was 300', 'Calls of rank 2: 90, was 100']);
  await browser.click('#filters button', 'Good');
  assert.equal(await browser.text('h2'), 'MPI by call site, in the good run');
  assert.equal(rowOf(await browser.rows('sites'), 'MPI_Get')[1], '300');
}

async function labelsViewsOfOneRun(browser) {
  for (const view of ['Stacks', 'Waits']) {
    await browser.show(view);
    assert.match(await browser.text('.banner'), /^This is the bad run, as this view cannot/);
  }
  await browser.click('.banner button');
  assert.match(await browser.text('#view'), /^This is the good run\..*Only the other run has this/);
  await browser.open('patchy.html', 'view=table');
  assert.match(await browser.text('#view'), /Only the bad run has ranks 3-7/);
}

async function showsMovedWork(browser) {
  await browser.open('moved.html', 'view=table&metric=calls');
  assert.deepEqual(rowOf(await browser.rows('top-down-difference'), 'MPI_Send'),
                   ['MPI_Send', '400', '400', '0', '0', 'ranks 1-2, most rank 1: 130, was 100']);
}

// In relax, rank 5 has 900 samples for 440, and the others 500 for about 430.
async function hidesNoise(browser) {
  await browser.open('sampled.html', 'view=table&metric=samples');
  await browser.click('button', 'Bottom-up');
  const rows = await browser.rows('bottom-up-difference');
  assert.deepEqual(rowOf(rows, 'output').slice(1), ['38', '16', '\u2248', '\u2248', '']);
  assert.match(rowOf(rows, 'relax').slice(3).join(' '), /^\+976 \+976 .*rank 5: 900, was 440$/);
  await browser.show('Call graph');
  assert.deepEqual(
      [(await browser.texts('.arrow.more')).length, await browser.texts('.arrow.less')], [1, []]);
  await browser.show('Flame graph');
  assert.deepEqual((await browser.texts('.flame button')).filter(text => text.includes('\u2212')),
                   []);
}

async function marksReceivers(browser) {
  assert.match(await browser.text('.legend'), /suspected:rank 2received wrong numbers:ranks 0-1,3/);
  await browser.clickCell('rank-map', 3);
  assert.match(await browser.text('#about-rank'),
               /first differed in MPI_Sendrecv #40 from rank 2 .* wrong_number\.c:21/);
}

async function listsChangedFunctions(browser, json) {
  const {good, bad} = json.functions[0], count = value => value.toLocaleString('en-US');
  assert.deepEqual(await column(browser, 'changed-functions', 0), ['fill']);
  assert.deepEqual((await browser.rows('changed-functions'))[0].slice(1, 4), [
    'rank 0',
    `+${count(bad.instructions - good.instructions)} ${count(bad.instructions)}, was ${
        count(good.instructions)}`,
    '+1 2, was 1'
  ]);
  await browser.click('#changed-functions button', 'fill');
  assert.equal(await browser.text('#about-function h2'), 'fill by line');
  await tour(browser);
}

async function keepsFindingsOfBadRun(browser) {
  assert.ok((await browser.texts('h2')).includes('Findings, in the bad run'));
  assert.match(await browser.text('#view'),
               /False sharing on ranks 0-1.*Sharing between threads: 15\.0% .* was 15\.0%/);
}

async function headsSlowerRun(browser) {
  assert.equal(await browser.text('.bad h1'), 'slower The bad run took 10 s, against 4 s.');
  assert.match(await browser.text('#top'), /Good: even .*Bad: slow /);
}

async function tellsSitesApart(browser) {
  const sites = await column(browser, 'changed-paths', 1);
  assert.deepEqual(sites.filter(site => site.startsWith('MPI_Send')).sort(), [
    'gather', 'scatter \u2190 <module> mesh.py:2', 'scatter \u2190 <module> mesh.py:4'
  ].map(name => `MPI_Send in write libio.so, from ${name}`));
}

async function tellsModulesApart(browser) {
  await browser.show('Call graph');
  assert.deepEqual((await browser.texts('.box text')).filter(text => text.includes('<')).sort(),
                   ['<module> at app.py', '<module> at mesh.py']);
  await browser.press('/', ...'mesh', 'Enter');
  assert.deepEqual(await browser.filters(), ['', '<module> at mesh.py']);
}

async function countsRecursionOnce(browser) {
  await browser.show('Call graph');
  assert.ok((await browser.texts('.arrow title')).includes('visit \u2192 descend: 28'));
}

async function showsSmallChangeOfSize(browser) {
  await browser.show('MPI');
  assert.equal(rowOf(await browser.rows('changed-sites'), 'MPI_Bcast')[2],
               '+8 B 2,000,008 B, was 2,000,000 B');
}

async function staysLegible(browser) {
  await browser.resize(720);
  await tour(browser);
}

module.exports = [
  ['wrapper', 'sites behind one wrapper name the caller that differs', tellsSitesApart],
  ['wrapper', 'the top levels of two Python files are two functions', tellsModulesApart],
  ['wrapper', 'a recursion counts once on an edge, as in the DOT graphs', countsRecursionOnce],
  ['wrapper', 'two sizes that differ never read alike', showsSmallChangeOfSize],
  ['diff', 'every view is legible at 720 pixels', staysLegible],
  ['slower', 'the heading is that of the text, and the runs go by their folders', headsSlowerRun],
  ['diff', 'the changed call comes first, with its source', namesChange],
  ['diff', 'the table and graphs show both runs and their difference', showsBothRuns],
  ['patchy', 'every view works on runs that have little in common', comparesUnlikeRuns],
  [
    'diff', 'lines and call sites have both runs, and the ranks that changed', comparesLinesAndSites
  ],
  ['patchy', 'a view of one run says which it is', labelsViewsOfOneRun],
  ['moved', 'work that moved between ranks shows, though the sums are equal', showsMovedWork],
  ['sampled', 'a difference within noise shows as none', hidesNoise],
  ['values', 'the map marks the ranks that received wrong numbers', marksReceivers],
  ['exact-diff', 'the overview has the changed functions', listsChangedFunctions],
  ['sharing-diff', 'the overview has the findings of the bad run too', keepsFindingsOfBadRun],
];

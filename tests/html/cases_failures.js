// Jobs that failed in other ways than by one rank's endless loop.
'use strict';

const assert = require('assert/strict');
const {tour} = require('./tour.js');

async function showsCycle(browser, json) {
  assert.match(await browser.text('h1'), /^hung a deadlock/);
  assert.equal((await browser.texts('.verdict > p'))[0], json.summary);
  assert.equal((await browser.texts('.verdict .frames .name'))[0], 'MPI_Recv');
  await browser.clickCell('rank-map', 5);
  assert.match(await browser.text('#about-rank'),
               /^It waits for rank 0 in MPI_Recv.*Waiting for it: rank 4\.$/);
  await browser.click('#about-rank button', 'rank 4');
  assert.match(await browser.text('#about-rank'),
               /^It waits for rank 5 in MPI_Recv.*Waiting for it: rank 3\.$/);
  await browser.click('#about-rank button', 'See Waits');
  assert.match(await browser.text('#view'), /A cycle of 6 ranks/);
  assert.deepEqual(await browser.texts('.box text:first-of-type'),
                   json.cycle.map(rank => `rank ${rank}`));
  assert.equal((await browser.texts('.arrow.more')).length, 6);
  await browser.open('cycle.html');
  await tour(browser);
}

async function showsCrash(browser, json) {
  assert.equal(await browser.text('h1'), 'crashed SIGSEGV. Rank 5 is the odd rank.');
  assert.equal((await browser.texts('.verdict > p'))[0], json.summary);
  assert.deepEqual(await browser.texts('.verdict .frames .name'), ['find_cell', 'advance', 'main']);
  assert.match(await browser.text('.legend'), /in MPI_Allreduce:ranks 0-4,6-7crashed:rank 5/);
  assert.deepEqual(await browser.cellColours('rank-map', [5]), ['213,94,0,255']);
  await tour(browser);
}

async function showsMissingRanks(browser) {
  assert.match(await browser.text('.legend'), /no record:ranks 1,5/);
  assert.match(await browser.text('#view'),
               /No record of rank 5\..*The records of rank 1 cannot be read\./);
  await tour(browser);
  await browser.clickCell('rank-map', 5);
  assert.ok((await browser.texts('h2')).includes('Rank 5 (no record)'));
  assert.match(await browser.text('#about-rank'), /^Waiting for it: .*4,6/);
  await tour(browser);
}

async function explainsOffsets(browser) {
  assert.match(await browser.text('#view'),
               /libfoo\.so is stripped, so its frames show as offsets/);
}

module.exports = [
  ['stripped', 'a note says why frames have no names', explainsOffsets],
  ['cycle', 'a deadlock is a ring, and each rank tells whom it waits for', showsCycle],
  ['crash', 'a crash has its signal, its stack and its place on the map', showsCrash],
  ['missing', 'ranks with no record are named, and can be chosen', showsMissingRanks],
];

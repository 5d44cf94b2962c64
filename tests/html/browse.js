// Runs the cases on the pages that pages.sh wrote to the current folder, and prints TAP.
'use strict';

const assert = require('assert/strict');
const fs = require('fs');
const {Browser} = require('./browser.js');

// Each is a page's name, what holds of it, and a function of the browser and the page's --json.
const CASES =
    ['hang', 'runs', 'measures', 'timeline'].flatMap(part => require(`./cases_${part}.js`));

async function tryCase(browser, page, check) {
  await browser.open(`${page}.html`);
  await check(browser, JSON.parse(fs.readFileSync(`${page}.json`, 'utf8')));
  assert.deepEqual(browser.complaints, []);
}

async function main(wanted = '') {
  const cases = CASES.filter(([page, claim]) => `${page}: ${claim}`.includes(wanted));
  const browser = new Browser();
  process.on('SIGTERM', () => browser.child.kill());
  try {
    await browser.start();
  } catch (error) {
    await browser.stop();
    if (!/No usable sandbox|Failed to move to new namespace/.test(error.message))
      throw error;
    return console.log('1..0 # SKIP this machine does not let Chromium set up its sandbox');
  }
  console.log(`1..${cases.length}`);
  for (const [index, [page, claim, check]] of cases.entries()) {
    const title = `${index + 1} ${page}: ${claim}`;
    if (!fs.existsSync(`${page}.html`)) {
      console.log(`ok ${title} # SKIP this machine cannot make that job`);
      continue;
    }
    try {
      await tryCase(browser, page, check);
      console.log(`ok ${title}`);
    } catch (error) {
      const told = [error.stack, ...browser.complaints.splice(0)].join('\n');
      console.log(`not ok ${title}\n${told.replace(/^/gm, '# ')}`);
    }
  }
  await browser.stop();
}

main(process.argv[2]);

// browse.js [TEXT]: runs the cases whose names hold the text, in each browser, on the pages that
// pages.sh wrote to the current folder. Prints TAP.
'use strict';

const assert = require('assert/strict');
const fs = require('fs');
const {Browser, BROWSER_NAMES, isInstalled} = require('./browser.js');

// Each is a page's name, what holds of it, and a function of the browser and the page's --json.
const CASES = ['hang', 'controls', 'failures', 'runs', 'diffs', 'measures', 'timeline'].flatMap(
    part => require(`./cases_${part}.js`));
let told = 0;

function tell(result, title, rest = '') {
  console.log(`${result} ${++told} ${title}${rest}`);
}

async function tryCase(browser, [page, claim, check]) {
  const title = `${browser.name}: ${page}: ${claim}`;
  if (!fs.existsSync(`${page}.html`))
    return tell('ok', title, ' # SKIP this machine cannot make that job');
  try {
    await browser.resize();
    await browser.open(`${page}.html`);
    await check(browser, JSON.parse(fs.readFileSync(`${page}.json`, 'utf8')));
    assert.deepEqual(browser.complaints, []);
    tell('ok', title);
  } catch (error) {
    const reasons = [error.stack, ...browser.complaints.splice(0)].join('\n');
    tell('not ok', title, `\n${reasons.replace(/^/gm, '# ')}`);
  }
}

async function tryBrowser(name, wanted) {
  const cases = CASES.filter(([page, claim]) => `${name}: ${page}: ${claim}`.includes(wanted));
  if (!cases.length)
    return;
  if (!isInstalled(name))
    return tell('ok', name, ' # SKIP it is not installed');
  const browser = new Browser(name);
  process.on('SIGTERM', () => browser.child.kill());
  try {
    await browser.start();
    for (const each of cases)
      await tryCase(browser, each);
  } catch (error) {
    if (!/No usable sandbox|Failed to move to new namespace/.test(error.message))
      throw error;
    tell('ok', name, ' # SKIP this machine does not let it set up its sandbox');
  } finally {
    await browser.stop();
  }
}

// A browser mostly waits for its next frame, so they run side by side.
async function main(wanted = '') {
  await Promise.all(BROWSER_NAMES.map(name => tryBrowser(name, wanted)));
  console.log(`1..${told}`);
}

main(process.argv[2]);

// views.js FILE...: prints the seconds until each page is drawn, and until each of its views is.
'use strict';

const path = require('path');
const {Browser} = require('../../tests/html/browser.js');

async function visit(browser, file) {
  const show = async (view, act) => {
    const start = performance.now();
    await act();
    await browser.painted();
    console.log(((performance.now() - start) / 1000).toFixed(2), `${path.parse(file).name}: ${view}`);
  };
  await browser.ask('navigate', 'about:blank');
  await show('opening', () => browser.open(file));
  for (const tab of await browser.texts('#tabs button'))
    await show(tab, () => browser.click('#tabs button', tab));
}

async function main(files) {
  const browser = await new Browser().start();
  try {
    for (const file of files)
      await visit(browser, file);
  } finally {
    await browser.stop();
  }
  if (browser.complaints.length)
    throw new Error(browser.complaints.join('\n'));
}

main(process.argv.slice(2));

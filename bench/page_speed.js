// page_speed.js FILE: prints the seconds until the page is drawn, and those of its slowest reply to
// a change of view or filter. Each is the least of three rounds.
'use strict';

const {Browser} = require('../tests/html/browser.js');

async function seconds(browser, act) {
  const start = performance.now();
  await act();
  await browser.painted();
  return (performance.now() - start) / 1000;
}

async function measure(browser, file) {
  await browser.ask('navigate', 'about:blank');
  const load = await seconds(browser, () => browser.open(file));
  const tabs = await browser.texts('#tabs button'), replies = [];
  const visitViews = async () => {
    for (const _ of tabs)
      replies.push(await seconds(browser, () => browser.press(']')));
  };
  await visitViews();
  replies.push(await seconds(browser, () => browser.pick('Metric', 'Time in MPI')));
  replies.push(await seconds(browser, () => browser.click('#rank-map')));
  await visitViews();
  return {load, reply: Math.max(...replies)};
}

async function main(file) {
  const browser = await new Browser().start(), rounds = [];
  try {
    while (rounds.length < 3)
      rounds.push(await measure(browser, file));
  } finally {
    await browser.stop();
  }
  if (browser.complaints.length)
    throw new Error(browser.complaints.join('\n'));
  const least = key => Math.min(...rounds.map(round => round[key])).toFixed(2);
  console.log(least('load'), least('reply'));
}

main(process.argv[2]);

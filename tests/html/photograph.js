// photograph.js light|dark WIDTH PAGE.html...: writes a picture of each view, as
// PAGE-VIEW-THEME-WIDTH.png. BROWSER=firefox takes them with Firefox.
'use strict';

const fs = require('fs');
const {Browser} = require('./browser.js');

async function photograph(browser, file, theme, width) {
  await browser.open(file);
  for (const view of await browser.evaluate('() => VIEWS.map(view => view.id)')) {
    await browser.open(file, `view=${view}`);
    await browser.evaluate('theme => setTheme(theme)', theme);
    fs.writeFileSync(file.replace(/(\.html)?$/, `-${view}-${theme}-${width}.png`),
                     await browser.ask('photograph'), 'base64');
  }
}

async function main(theme, width, ...files) {
  const browser =
      await new Browser(process.env.BROWSER === 'firefox' ? 'firefox' : 'chromium').start();
  try {
    await browser.resize(Number(width));
    for (const file of files)
      await photograph(browser, file, theme, width);
  } finally {
    await browser.stop();
  }
}

main(...process.argv.slice(2));

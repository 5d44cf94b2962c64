// Drives a headless browser with real mouse and key events, on files alone. chromium.js and
// firefox.js speak the two protocols, and each has these:
//
//   command, launch(home), connect(child, complain)    how to start it
//   navigate(address), reload(), run(expression)       each waits until it is done
//   act(events)                                        input: see mouse() and press()
//   resize(width, height), photograph(), close()
'use strict';

const {spawn, spawnSync} = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const url = require('url');

const PROTOCOLS = {
  chromium: require('./chromium.js'),
  firefox: require('./firefox.js')
};
// Only a failure waits this long.
const PATIENCE_MS = 60000;

function isInstalled(name) {
  return spawnSync('sh', ['-c', 'command -v "$0"', PROTOCOLS[name].command]).status === 0;
}

class Browser {
  constructor(name = 'chromium') {
    this.name = name;
    this.home = fs.mkdtempSync(path.join(os.tmpdir(), 'oddrank-browser-'));
    this.protocol = new PROTOCOLS[name]();
    const {options, variables, stdio} = this.protocol.launch(this.home);
    const env = {
      PATH: process.env.PATH,
      HOME: this.home,
      LANG: 'C.UTF-8',
      DBUS_SYSTEM_BUS_ADDRESS: 'disabled:',
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
      ...variables,
    };
    this.child = spawn(PROTOCOLS[name].command, options, {env, stdio});
    this.visits = 0;
    // Errors of the page's script, and whatever it tried to fetch.
    this.complaints = [];
    this.log = '';
    this.child.stderr.on('data', text => this.log += text);
    this.ended = new Promise(resolve => this.child.on('close', resolve)).then(() => {
      this.hasEnded = true;
      this.fail?.('ended');
    });
  }

  // Calls the protocol, and fails if the browser ends first or does not reply.
  ask(method, ...given) {
    let timer;
    return new Promise((resolve, reject) => {
             this.fail = why =>
                 reject(new Error(`${this.name} ${why} in ${method}(). Its log: ${this.log}`));
             timer = setTimeout(this.fail, this.hasEnded ? 0 : PATIENCE_MS, 'did not reply');
             this.protocol[method](...given).then(resolve, reject);
           })
        .finally(() => clearTimeout(timer));
  }

  async start() {
    await this.ask('connect', this.child, complaint => this.complaints.push(complaint));
    await this.resize();
    return this;
  }

  async stop() {
    await this.ask('close').catch(() => this.child.kill());
    await this.ended;
    fs.rmSync(this.home, {recursive: true, force: true, maxRetries: 10});
  }

  async resize(width = 1280, height = 860) {
    if (this.size === `${width} ${height}`)
      return;
    this.size = `${width} ${height}`;
    await this.ask('resize', width, height);
    await this.until(() => this.evaluate(wanted => innerWidth === wanted, width));
    await this.painted();
  }

  // The query differs each time, so that the same file is loaded afresh.
  open(file, hash = '') {
    return this.ask('navigate', `${url.pathToFileURL(file)}?${++this.visits}#${hash}`);
  }

  reload() {
    return this.ask('reload');
  }

  // The page's own listener comes first, so it has drawn when this returns.
  back() {
    return this.evaluate(() => new Promise(done => {
                           const before = location.hash;
                           addEventListener('hashchange', () => location.hash !== before && done());
                           history.back();
                         }));
  }

  // Runs `inPage` there, after the timers that are due, and returns its result.
  async evaluate(inPage, ...given) {
    const json =
        await this.ask('run',
                       `new Promise(done => setTimeout(done))
        .then(() => (${inPage})(...${
                           JSON.stringify(given)})).then(result => JSON.stringify([result]))`);
    return JSON.parse(json)[0];
  }

  painted() {
    return this.evaluate(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));
  }

  // For what the browser does in its own time, such as scrolling.
  async until(holds) {
    for (const end = Date.now() + PATIENCE_MS; !await holds(); await this.painted()) {
      if (Date.now() > end)
        throw new Error(`it never came true: ${holds}`);
    }
  }

  texts(selector) {
    return this.evaluate(
        given => [...document.querySelectorAll(given)].map(each => each.textContent), selector);
  }

  async text(selector) {
    return (await this.texts(selector)).join('\n');
  }

  // The texts of a table's cells, without the triangles of a tree.
  rows(id) {
    const cells = given => [...document.querySelectorAll(`#${given} > tbody > tr`)].map(
        row => [...row.children].map(cell =>
                                         cell.textContent.replace(/^[\u25b8\u25be]/, '').trim()));
    return this.evaluate(cells, id);
  }

  // Scrolls to the first match that has exactly `text`, if that is given, and returns its box.
  locate(selector, text = null) {
    return this.evaluate((given, wanted) => {
      const target = [...document.querySelectorAll(given)].find(each => wanted === null ||
                                                                    each.textContent === wanted);
      if (!target)
        throw new Error(`no ${given} with the text ${wanted}`);
      target.scrollIntoView({block: 'nearest'});
      return target.getBoundingClientRect().toJSON();
    }, selector, text);
  }

  // Events are {type: 'move' | 'down' | 'up' | 'wheel', x, y}, with `dy` for the wheel, and
  // {type: 'keyDown' | 'keyUp', key}. `modifier` is a key to hold meanwhile.
  act(events, modifier = null) {
    return this.ask(
        'act',
        modifier ? [{type: 'keyDown', key: modifier}, ...events, {type: 'keyUp', key: modifier}]
                 : events);
  }

  hover(x, y) {
    return this.act([{type: 'move', x, y}]);
  }

  clickAt(x, y, modifier = null) {
    return this.act(['move', 'down', 'up'].map(type => ({type, x, y})), modifier);
  }

  async click(selector, text = null) {
    const box = await this.locate(selector, text);
    await this.clickAt(box.x + box.width / 2, box.y + box.height / 2);
  }

  drag(x, y, dx, dy) {
    const steps = [['move', 0], ['down', 0], ['move', 0.5], ['move', 1], ['up', 1]];
    return this.act(steps.map(([type, part]) => ({type, x: x + dx * part, y: y + dy * part})));
  }

  wheel(x, y, dy, modifier = null) {
    return this.act([{type: 'move', x, y}, {type: 'wheel', x, y, dy}], modifier);
  }

  show(view) {
    return this.click('#tabs button', view);
  }

  // Walks a menu to an option with the arrow keys.
  async pick(menu, option) {
    const steps = await this.evaluate((key, wanted) => {
      const select = document.querySelector(`select[data-key="${key}"]`);
      select.focus();
      return [...select.options].findIndex(each => each.text === wanted) - select.selectedIndex;
    }, menu, option);
    await this.press(...Array(Math.abs(steps)).fill(steps > 0 ? 'ArrowDown' : 'ArrowUp'));
  }

  // A point just inside a cell of a grid, from the canvas's corner.
  cellPoint(id, index) {
    return this.evaluate((given, at) => {
      const [left, top, cell, columns] =
          document.getElementById(given).dataset.cells.split(' ').map(Number);
      return [left + at % columns * cell + 1, top + Math.floor(at / columns) * cell + 1];
    }, id, index);
  }

  async clickCell(id, index, modifier = null) {
    const box = await this.locate(`#${id}`), [x, y] = await this.cellPoint(id, index);
    await this.clickAt(box.x + x + 1, box.y + y + 1, modifier);
  }

  cellColours(id, indices) {
    const read = (given, [x, y]) =>
        document.getElementById(given).getContext('2d').getImageData(x, y, 1, 1).data.join();
    return Promise.all(
        indices.map(async index => this.evaluate(read, id, await this.cellPoint(id, index))));
  }

  // Each is a character, or a name such as "Enter" or "Shift+Home".
  press(...names) {
    const stroke = name => {
      const keys = name.startsWith('Shift+') ? name.split('+') : [name];
      return [
        ...keys.map(key => ({type: 'keyDown', key})),
        ...keys.reverse().map(key => ({type: 'keyUp', key}))
      ];
    };
    return this.act(names.flatMap(stroke));
  }

  // The ranks and the function, as their fields show them.
  filters() {
    return this.evaluate(
        () => [...document.querySelectorAll('#filters input')].map(input => input.value));
  }
}

module.exports = {
  Browser,
  BROWSER_NAMES : Object.keys(PROTOCOLS), isInstalled
};

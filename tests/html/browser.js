// Drives a headless Chromium through a pipe, with real mouse and key events, on files alone.
'use strict';

const {spawn} = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const url = require('url');

const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  // The sandbox refuses root.
  ...process.getuid() === 0 ? ['--no-sandbox'] : [],
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-crash-reporter',
  '--disable-dev-shm-usage',
  '--disable-extensions',
  '--disable-gpu',
  '--disable-hang-monitor',
  '--disable-ipc-flooding-protection',
  '--disable-quic',
  '--disable-smooth-scrolling',
  '--disable-sync',
  '--password-store=basic',
];
const KEY_CODES = {
  Tab: 9,
  Enter: 13,
  Escape: 27,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40
};
const MODIFIERS = {
  none: 0,
  ctrl: 2,
  shift: 8
};

class Browser {
  constructor() {
    this.home = fs.mkdtempSync(path.join(os.tmpdir(), 'oddrank-browser-'));
    const env = {
      PATH: process.env.PATH,
      HOME: this.home,
      LANG: 'C.UTF-8',
      DBUS_SYSTEM_BUS_ADDRESS: 'disabled:',
      DBUS_SESSION_BUS_ADDRESS: 'disabled:'
    };
    this.child =
        spawn('chromium', [...FLAGS, `--user-data-dir=${this.home}/profile`, 'about:blank'],
              {env, stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe']});
    this.replies = new Map();
    this.lastId = 0;
    this.session = undefined;
    this.loaded = new Set();
    this.onLoad = () => {};
    // Errors of the page's script, and whatever it tried to fetch.
    this.complaints = [];
    let log = '', pending = '';
    this.child.stderr.on('data', text => log += text);
    this.child.stdio[4].on('data', bytes => {
      const messages = (pending + bytes.toString('latin1')).split('\0');
      pending = messages.pop();
      messages.forEach(text => this.receive(JSON.parse(Buffer.from(text, 'latin1').toString())));
    });
    // If a pipe breaks, Chromium has ended, and its log says why.
    this.child.stdio.slice(3).forEach(pipe => pipe.on('error', () => {}));
    this.ended = new Promise(resolve => this.child.on('close', resolve))
                     .then(() => ({error: {message: `chromium ended: ${log}`}}));
  }

  receive(message) {
    const {method, params} = message;
    this.replies.get(message.id)?.(message);
    this.replies.delete(message.id);
    if (method === 'Page.lifecycleEvent' && params.name === 'load')
      this.onLoad(this.loaded.add(params.loaderId));
    else if (method === 'Runtime.exceptionThrown')
      this.complaints.push(params.exceptionDetails.exception?.description);
    else if (method === 'Log.entryAdded' && params.entry.level === 'error')
      this.complaints.push(params.entry.text);
    else if (method === 'Network.requestWillBeSent' && params.type !== 'Document')
      this.complaints.push(`fetched ${params.request.url.slice(0, 80)}`);
  }

  async send(method, params = {}) {
    const id = ++this.lastId;
    const reply = new Promise(resolve => this.replies.set(id, resolve));
    this.child.stdio[3].write(`${JSON.stringify({id, method, params, sessionId: this.session})}\0`);
    const {result, error} = await Promise.race([reply, this.ended]);
    if (error)
      throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async start() {
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
    this.session = (await this.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
      await this.send(`${domain}.enable`);
    await this.send('Page.setLifecycleEventsEnabled', {enabled: true});
    await this.send('Emulation.setFocusEmulationEnabled', {enabled: true});
    await this.resize(1280, 860);
    return this;
  }

  async stop() {
    this.session = undefined;
    await this.send('Browser.close').catch(() => {});
    await this.ended;
    fs.rmSync(this.home, {recursive: true, force: true, maxRetries: 10});
  }

  resize(width, height) {
    return this.send('Emulation.setDeviceMetricsOverride',
                     {width, height, deviceScaleFactor: 1, mobile: false});
  }

  preferTheme(value) {
    return this.send('Emulation.setEmulatedMedia',
                     {features: [{name: 'prefers-color-scheme', value}]});
  }

  // The query differs each time, so that the same file is loaded afresh.
  async open(file, hash = '') {
    const address = `${url.pathToFileURL(file)}?${this.lastId}#${hash}`;
    const {loaderId, errorText} = await this.send('Page.navigate', {url: address});
    if (errorText)
      throw new Error(`${file}: ${errorText}`);
    // The page before this one may report its load late.
    while (!this.loaded.has(loaderId))
      await new Promise(resolve => this.onLoad = resolve);
  }

  // Runs `inPage` there, and returns its result.
  async evaluate(inPage, ...given) {
    const expression = `(${inPage})(...${JSON.stringify(given)})`;
    const {result, exceptionDetails} =
        await this.send('Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
    if (exceptionDetails)
      throw new Error(exceptionDetails.exception.description);
    return result.value;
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

  mouse(type, x, y, more = {}) {
    return this.send('Input.dispatchMouseEvent',
                     {type, x, y, button: 'left', clickCount: 1, ...more});
  }

  async clickAt(x, y, modifier = 'none') {
    await this.mouse('mousePressed', x, y, {modifiers: MODIFIERS[modifier]});
    await this.mouse('mouseReleased', x, y, {modifiers: MODIFIERS[modifier]});
  }

  async click(selector, text = null) {
    const box = await this.locate(selector, text);
    await this.clickAt(box.x + box.width / 2, box.y + box.height / 2);
  }

  async drag(x, y, dx, dy) {
    await this.mouse('mousePressed', x, y);
    for (const part of [0.5, 1])
      await this.mouse('mouseMoved', x + dx * part, y + dy * part, {buttons: 1});
    await this.mouse('mouseReleased', x + dx, y + dy);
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

  async clickCell(id, index, modifier = 'none') {
    const box = await this.locate(`#${id}`), [x, y] = await this.cellPoint(id, index);
    await this.clickAt(box.x + x + 1, box.y + y + 1, modifier);
  }

  cellColours(id, indices) {
    const read = (given, [x, y]) =>
        document.getElementById(given).getContext('2d').getImageData(x, y, 1, 1).data.join();
    return Promise.all(
        indices.map(async index => this.evaluate(read, id, await this.cellPoint(id, index))));
  }

  painted() {
    return this.evaluate(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))));
  }

  // Each is a character, or a name such as "Enter" or "Shift+Home".
  async press(...keys) {
    for (const name of keys) {
      const key = name.replace(/^Shift\+/, ''), modifiers = key === name ? 0 : MODIFIERS.shift;
      const text = key === 'Enter' ? '\r' : key.length === 1 ? key : undefined;
      const event = {key, modifiers, windowsVirtualKeyCode: KEY_CODES[key]};
      await this.send('Input.dispatchKeyEvent',
                      {...event, text, type: text ? 'keyDown' : 'rawKeyDown'});
      await this.send('Input.dispatchKeyEvent', {...event, type: 'keyUp'});
    }
  }
}

module.exports = {Browser};

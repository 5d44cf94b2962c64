// Chromium's DevTools protocol, through a pipe. browser.js tells what the methods are for.
'use strict';

const Calls = require('./calls.js');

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
  Control: 2,
  Shift: 8
};
const MOUSE_TYPES = {
  move: 'mouseMoved',
  down: 'mousePressed',
  up: 'mouseReleased',
  wheel: 'mouseWheel'
};

module.exports = class Chromium {
  static command = 'chromium';

  launch(home) {
    return {
      options: [...FLAGS, `--user-data-dir=${home}/profile`, 'about:blank'],
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    };
  }

  send(method, params = {}) {
    return this.calls.send({method, params, sessionId: this.session});
  }

  async connect(child, complain) {
    Object.assign(this, {loaded: new Set(), onLoad: () => {}, modifiers: 0, buttons: 0});
    this.calls = new Calls(text => child.stdio[3].write(`${text}\0`));
    let pending = '';
    child.stdio[4].setEncoding('utf8').on('data', text => {
      const messages = (pending + text).split('\0');
      pending = messages.pop();
      messages.forEach(each => this.notice(this.calls.receive(each), complain));
    });
    // If a pipe breaks, Chromium has ended, and its log says why.
    child.stdio.slice(3).forEach(pipe => pipe.on('error', () => {}));
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
    this.session = (await this.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
      await this.send(`${domain}.enable`);
    await this.send('Page.setLifecycleEventsEnabled', {enabled: true});
    await this.send('Emulation.setFocusEmulationEnabled', {enabled: true});
  }

  notice({method, params}, complain) {
    if (method === 'Page.lifecycleEvent' && params.name === 'load')
      this.onLoad(this.loaded.add(params.loaderId));
    else if (method === 'Runtime.exceptionThrown')
      complain(params.exceptionDetails.exception?.description);
    else if (method === 'Log.entryAdded' && params.entry.level === 'error')
      complain(params.entry.text);
    else if (method === 'Network.requestWillBeSent' && params.type !== 'Document')
      complain(`fetched ${params.request.url.slice(0, 80)}`);
  }

  close() {
    this.session = undefined;
    return this.send('Browser.close');
  }

  resize(width, height) {
    return this.send('Emulation.setDeviceMetricsOverride',
                     {width, height, deviceScaleFactor: 1, mobile: false});
  }

  // Firefox cannot change this while it runs.
  preferTheme(value) {
    return this.send('Emulation.setEmulatedMedia',
                     {features: [{name: 'prefers-color-scheme', value}]});
  }

  async untilLoaded(holds) {
    while (!holds())
      await new Promise(resolve => this.onLoad = resolve);
  }

  async navigate(url) {
    const {loaderId, errorText} = await this.send('Page.navigate', {url});
    if (errorText)
      throw new Error(`${url}: ${errorText}`);
    // The page before this one may report its load late.
    await this.untilLoaded(() => this.loaded.has(loaderId));
  }

  async reload() {
    const count = this.loaded.size;
    await this.send('Page.reload');
    await this.untilLoaded(() => this.loaded.size > count);
  }

  async run(expression) {
    const {result, exceptionDetails} =
        await this.send('Runtime.evaluate', {expression, awaitPromise: true});
    if (exceptionDetails)
      throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  key({type, key}) {
    const isDown = type === 'keyDown', bit = MODIFIERS[key] ?? 0;
    const text = !isDown ? undefined : key === 'Enter' ? '\r' : key.length === 1 ? key : undefined;
    this.modifiers = isDown ? this.modifiers | bit : this.modifiers & ~bit;
    return this.send('Input.dispatchKeyEvent', {
      type: isDown && !text ? 'rawKeyDown' : type,
      key,
      text,
      modifiers: this.modifiers,
      windowsVirtualKeyCode: KEY_CODES[key],
    });
  }

  mouse({type, x, y, dy = 0}) {
    const button = this.buttons || type === 'down' ? 'left' : 'none';
    this.buttons = {down: 1, up: 0}[type] ?? this.buttons;
    return this.send('Input.dispatchMouseEvent', {
      type: MOUSE_TYPES[type],
      x,
      y,
      deltaX: 0,
      deltaY: dy,
      button,
      buttons: this.buttons,
      clickCount: 1,
      modifiers: this.modifiers,
    });
  }

  async act(events) {
    for (const event of events)
      await (event.key ? this.key(event) : this.mouse(event));
  }

  async photograph() {
    const {width, height} = (await this.send('Page.getLayoutMetrics')).cssContentSize;
    const clip = {x: 0, y: 0, width, height, scale: 1};
    return (await this.send('Page.captureScreenshot', {clip, captureBeyondViewport: true})).data;
  }
};

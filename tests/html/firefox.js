// Firefox's WebDriver BiDi, on a loopback port of its choice. browser.js tells what the methods are
// for.
'use strict';

const fs = require('fs');
const Calls = require('./calls.js');
const websocket = require('./websocket.js');

// Under remote control it turns most of its background connections off by itself.
const PREFERENCES = {
  'app.normandy.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.region.network.url': '',
  'browser.safebrowsing.update.enabled': false,
  'browser.startup.page': 0,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.usage.uploadEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  // These are for speed and steadiness.
  'dom.ipc.processPrelaunch.enabled': false,
  'general.smoothScroll': false,
  'layout.css.prefers-color-scheme.content-override': 1,
};
const KEY_CHARACTERS = {
  Tab: '\ue004',
  Enter: '\ue006',
  Shift: '\ue008',
  Control: '\ue009',
  Escape: '\ue00c',
  End: '\ue010',
  Home: '\ue011',
  ArrowLeft: '\ue012',
  ArrowUp: '\ue013',
  ArrowRight: '\ue014',
  ArrowDown: '\ue015',
};

// The device of an event, and its action there.
function actionOf({type, key, x, y, dy}) {
  const at = {x: Math.round(x), y: Math.round(y)};
  if (key)
    return ['key', {type, value: KEY_CHARACTERS[key] ?? key}];
  if (type === 'wheel')
    return ['wheel', {type: 'scroll', ...at, deltaX: 0, deltaY: dy}];
  return [
    'pointer',
    type === 'move' ? {type: 'pointerMove', ...at}
                    : {type: type === 'down' ? 'pointerDown' : 'pointerUp', button: 0}
  ];
}

function portOf(child) {
  let log = '';
  return new Promise(resolve => child.stderr.on('data', text => {
    const port = /BiDi listening on ws:\/\/127\.0\.0\.1:(\d+)\s/.exec(log += text)?.[1];
    if (port)
      resolve(port);
  }));
}

module.exports = class Firefox {
  static command = 'firefox-esr';

  launch(home) {
    const line = ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`;
    fs.mkdirSync(`${home}/profile`);
    fs.writeFileSync(`${home}/profile/user.js`, Object.entries(PREFERENCES).map(line).join(''));
    return {
      options: [
        '--headless', '--no-remote', '--profile', `${home}/profile`, '--remote-debugging-port', '0',
        'about:blank'
      ],
      // The first makes it refuse any connection but to this machine.
      variables: {MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1', MOZ_CRASHREPORTER_DISABLE: '1'},
      stdio: ['ignore', 'ignore', 'pipe'],
    };
  }

  send(method, params = {}) {
    return this.calls.send({method, params});
  }

  sendToTab(method, params = {}) {
    return this.send(method, {context: this.context, ...params});
  }

  async connect(child, complain) {
    const receive = text => this.notice(this.calls.receive(text), complain);
    this.calls = new Calls(await websocket.connect(await portOf(child), '/session', receive));
    await this.send('session.new', {capabilities: {}});
    // In the first tab, the address bar has the focus.
    this.context = (await this.send('browsingContext.create', {type: 'tab'})).context;
    await this.sendToTab('browsingContext.activate');
    await this.send(
        'session.subscribe',
        {events: ['log.entryAdded', 'network.beforeRequestSent'], contexts: [this.context]});
  }

  notice({method, params}, complain) {
    if (method === 'log.entryAdded' && params.level === 'error')
      complain(params.text);
    else if (method === 'network.beforeRequestSent' && !/^(file|data):/.test(params.request.url))
      complain(`fetched ${params.request.url.slice(0, 80)}`);
  }

  close() {
    return this.send('browser.close');
  }

  resize(width, height) {
    return this.sendToTab('browsingContext.setViewport', {viewport: {width, height}});
  }

  navigate(url) {
    return this.sendToTab('browsingContext.navigate', {url, wait: 'complete'});
  }

  reload() {
    return this.sendToTab('browsingContext.reload', {wait: 'complete'});
  }

  async run(expression) {
    const {result, exceptionDetails} = await this.send(
        'script.evaluate', {expression, target: {context: this.context}, awaitPromise: true});
    if (exceptionDetails)
      throw new Error(exceptionDetails.text);
    return result.value;
  }

  // The devices act in step, so all but one pause.
  act(events) {
    const steps = events.map(actionOf);
    const sequence = type => ({
      type,
      id: type,
      actions: steps.map(([device, action]) => device === type ? action : {type: 'pause'})
    });
    const devices = new Set(steps.map(([device]) => device));
    return this.sendToTab('input.performActions', {actions: [...devices].map(sequence)});
  }

  async photograph() {
    return (await this.sendToTab('browsingContext.captureScreenshot', {origin: 'document'})).data;
  }
};

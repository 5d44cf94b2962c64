// Numbers the calls of a browser's protocol, and gives each its reply.
'use strict';

module.exports = class Calls {
  constructor(write) {
    this.write = write;
    this.waiting = new Map();
    this.lastId = 0;
  }

  async send(message) {
    const id = ++this.lastId, reply = new Promise(resolve => this.waiting.set(id, resolve));
    this.write(JSON.stringify({id, ...message}));
    const {result, error, message: reason} = await reply;
    if (error)
      throw new Error(`${message.method}: ${error.message ?? reason}`);
    return result;
  }

  // Returns the message, which may also be an event.
  receive(text) {
    const message = JSON.parse(text);
    this.waiting.get(message.id)?.(message);
    this.waiting.delete(message.id);
    return message;
  }
};

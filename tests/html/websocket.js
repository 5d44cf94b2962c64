// As much of a WebSocket client (RFC 6455) as Firefox needs. Node has none before version 22.
'use strict';

const http = require('http');

const FINAL = 0x80, MASKED = 0x80, TEXT = 1, FIRST_CONTROL = 8;
// Firefox refuses a mask of zeros.
const MASK = Buffer.from([1, 2, 3, 4]);

function frameOf(text) {
  const payload = Buffer.from(text), isShort = payload.length<126, isLong = payload.length>0xffff;
  const head = Buffer.alloc(isShort ? 2 : isLong ? 10 : 4);
  head.set([FINAL | TEXT, MASKED | (isShort ? payload.length : isLong ? 127 : 126)]);
  if (!isShort)
    head.writeUIntBE(payload.length, isLong ? 4 : 2, isLong ? 6 : 2);
  return Buffer.concat([head, MASK, payload.map((byte, i) => byte ^ MASK[i % MASK.length])]);
}

// Where the payload of the first frame starts and ends; null until all of it has come.
function payloadOf(bytes) {
  const code = bytes[1] & ~MASKED, start = code < 126 ? 2 : code === 126 ? 4 : 10;
  if (bytes.length < start)
    return null;
  const end = start +
      (code < 126         ? code
           : code === 126 ? bytes.readUInt16BE(2)
                          : bytes.readUIntBE(4, 6));
  return end <= bytes.length ? {start, end} : null;
}

function listen(socket, receive) {
  let bytes = Buffer.alloc(0), pieces = [];
  socket.on('data', more => {
    bytes = Buffer.concat([bytes, more]);
    for (let payload; (payload = payloadOf(bytes)); bytes = bytes.subarray(payload.end)) {
      if (bytes[0] & FIRST_CONTROL)
        continue;
      pieces.push(bytes.subarray(payload.start, payload.end));
      if (bytes[0] & FINAL)
        receive(Buffer.concat(pieces.splice(0)).toString());
    }
  });
}

// Gives a function that sends a text. `receive` gets each text that comes.
function connect(port, path, receive) {
  const headers = {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': 13,
    'Sec-WebSocket-Key': Buffer.alloc(16).toString('base64'),
  };
  return new Promise((resolve, reject) => {
    const request = http.get({host: '127.0.0.1', port, path, headers}).on('error', reject);
    request.on('response', ({statusCode}) => reject(new Error(`no WebSocket: ${statusCode}`)));
    request.on('upgrade', (_, socket) => {
      // If it breaks, the browser has ended, and its log says why.
      listen(socket.setNoDelay().on('error', () => {}), receive);
      resolve(text => socket.write(frameOf(text)));
    });
  });
}

module.exports = {connect};

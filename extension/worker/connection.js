// The WebSocket to the broker: finding it, proving the secret both ways, and noticing its end.
// bridge/handshake.go describes the messages.

import { reloadIfStale } from './build.js';
import { announce } from './changes.js';
import { newNonce, proof, readPairing } from './pairing.js';

const PROTOCOL_VERSION = 1;
const PROBE_INTERVAL_MS = 500;
const HANDSHAKE_TIMEOUT_MS = 5000;
/** The broker pings every five seconds, which also keeps this worker alive. */
const SILENCE_LIMIT_MS = 20000;
/** After sending this many within that limit, the pings may just be waiting behind a page's events. */
const FLOOD_MESSAGES = 100;
/** Even at three bytes a character, this is under the size at which the broker ends the connection. */
export const MAX_MESSAGE_LENGTH = 40 << 20;
const MAX_LINES_LENGTH = 256 << 10;
/** The connection ends past this, so that a frozen broker cannot fill the browser's memory. */
const MAX_BUFFERED_BYTES = 128 << 20;

/**
 * @typedef {object} Peer
 * @property {(pairing: import('./pairing.js').Pairing) => Promise<void>} prepare
 * @property {() => object} introduce What a proven broker is told first.
 * @property {(message: any) => void} receive
 * @property {() => Promise<void>} disconnected
 */

/** @typedef {'unpaired' | 'searching' | 'impostor' | 'outdated' | 'connected'} ConnectionState */

/** @type {WebSocket | undefined} */
let proven;
/** @type {ConnectionState} */
let state = 'searching';
let sentLately = 0;
/** The broker reads several messages from one, a line each. That of release 0.1.0 does not. */
let takesLines = false;

export function connectionState() {
  return state;
}

/** @param {ConnectionState} next */
function setState(next) {
  if (state === next) return;
  state = next;
  announce();
}

/** @param {object} message Goes to the proven broker, if there is one. */
export function send(message) {
  sendTexts([JSON.stringify(message)]);
}

/** @param {string[]} texts Messages as JSON. One that is too long is left out. */
export function sendTexts(texts) {
  if (proven?.readyState !== WebSocket.OPEN) return;
  if (proven.bufferedAmount > MAX_BUFFERED_BYTES) return proven.close();
  sentLately += texts.length;
  let lines = '';
  for (const text of texts) {
    if (text.length > MAX_MESSAGE_LENGTH) continue;
    if (lines && (!takesLines || lines.length + text.length > MAX_LINES_LENGTH)) {
      proven.send(lines);
      lines = '';
    }
    lines += lines ? `\n${text}` : text;
  }
  if (lines) proven.send(lines);
}

/**
 * Sends the reply to an IO.read in the binary form that bridge/socket.go describes.
 * @param {number} id
 * @param {{data: string, base64Encoded?: boolean, eof: boolean}} piece
 * @returns {boolean} False if it must go as text, as it must before Chrome 140.
 */
export function sendPiece(id, { data, base64Encoded, eof }) {
  const HEADER_BYTES = 9;
  if (!base64Encoded || !('setFromBase64' in Uint8Array.prototype) || proven?.readyState !== WebSocket.OPEN)
    return false;
  const bytes = new Uint8Array(HEADER_BYTES + (data.length * 3) / 4);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(id));
  bytes[HEADER_BYTES - 1] = Number(eof);
  const { written } = /** @type {any} */ (bytes.subarray(HEADER_BYTES)).setFromBase64(data);
  proven.send(bytes.subarray(0, HEADER_BYTES + written));
  return true;
}

export function unsentBytes() {
  return proven?.bufferedAmount ?? 0;
}

/** Ends the connection, so that the next one introduces this profile afresh. */
export function reconnect() {
  proven?.close();
}

/** @param {Peer} peer */
async function connectOnce(peer) {
  const pairing = await readPairing();
  if (!pairing || !(await listens(pairing.port))) return setState(pairing ? 'searching' : 'unpaired');
  await reloadIfStale();
  await peer.prepare(pairing);
  await converse(pairing, peer);
}

/** @param {Peer} peer */
export async function keepConnected(peer) {
  for (;;) {
    // Nothing is connected to hear of a failure, and the next attempt may well work.
    await connectOnce(peer).catch(console.error);
    // Timers alone let Chrome stop the worker; any extension call counts as work.
    await chrome.runtime.getPlatformInfo();
    await new Promise((resolve) => setTimeout(resolve, PROBE_INTERVAL_MS));
  }
}

/**
 * Chrome delays each WebSocket attempt after a failed one, by up to five seconds. A fetch has no such penalty.
 * @param {number} port
 */
async function listens(port) {
  try {
    const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS);
    await fetch(`http://127.0.0.1:${port}/ping`, { cache: 'no-store', credentials: 'omit', redirect: 'error', signal });
    return true;
  } catch {
    return false;
  }
}

/**
 * Runs one connection to its end.
 * @param {import('./pairing.js').Pairing} pairing
 * @param {Peer} peer
 */
async function converse(pairing, peer) {
  const socket = new WebSocket(`ws://127.0.0.1:${pairing.port}/extension`);
  /** @type {ConnectionState} */
  let outcome = 'impostor';
  let watchdog = 0;
  await new Promise((end) => {
    const nonce = newNonce();
    let heard = false;
    watchdog = setTimeout(end, HANDSHAKE_TIMEOUT_MS);
    socket.onclose = end;
    socket.onopen = () => socket.send(JSON.stringify({ version: PROTOCOL_VERSION, nonce }));
    socket.onmessage = async ({ data }) => {
      socket.onmessage = null;
      const challenge = await checkBroker(pairing, nonce, data);
      if (!challenge) return end(undefined);
      if (challenge.version !== PROTOCOL_VERSION) {
        outcome = 'outdated';
        return end(undefined);
      }
      const answer = await proof(pairing, 'extension', nonce, challenge.nonce);
      if (socket.readyState !== WebSocket.OPEN) return;
      outcome = 'searching';
      proven = socket;
      takesLines = challenge.lines === true;
      clearTimeout(watchdog);
      watchdog = setInterval(() => {
        if (!heard && sentLately < FLOOD_MESSAGES) end(undefined);
        heard = false;
        sentLately = 0;
      }, SILENCE_LIMIT_MS);
      socket.onmessage = (event) => {
        heard = true;
        peer.receive(JSON.parse(event.data));
      };
      send({ proof: answer });
      send({ ...peer.introduce(), ticket: pairing.ticket });
      setState('connected');
    };
  });
  clearInterval(watchdog);
  socket.onmessage = null;
  socket.close();
  if (proven) {
    proven = undefined;
    await peer.disconnected();
  }
  setState(outcome);
}

/**
 * @param {import('./pairing.js').Pairing} pairing
 * @param {string} nonce
 * @param {string} data
 * @returns {Promise<{version: number, nonce: string, lines?: boolean} | undefined>}
 */
async function checkBroker(pairing, nonce, data) {
  try {
    const challenge = JSON.parse(data);
    return challenge.proof === (await proof(pairing, 'broker', nonce, challenge.nonce)) ? challenge : undefined;
  } catch {
    return undefined;
  }
}

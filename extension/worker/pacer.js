// Paces one tab's events, so that a busy page holds up no other tab's replies. Nothing overtakes
// an earlier event of its own tab, except that requests may pass what the page has logged.

/** In each beat a tab sends this much at once. The rest waits for the next, or for whatever must follow it. */
const BEAT_MS = 100;
const PROMPT_EVENTS = 40;
const PROMPT_LENGTH = 256 << 10;
/** The broker keeps no more of each kind, nor of one text. */
const MAX_HELD = 1000;
const MAX_TEXT_LENGTH = 4096;
const MAX_ARGUMENTS = 100;
const MAX_HELD_LENGTH = 16 << 20;
/** An action names its first errors, however much is logged after them. */
const SPARED_ERRORS = 100;
/** A CDP client's tab sends what it logs until the broker is this far behind. */
const BEHIND_BYTES = 4 << 20;
/** A tab that puts the broker this far behind loses the debugger, long before everyone would lose the connection. */
const RUNAWAY_BYTES = 64 << 20;

/** Opens the line with which flood-hook.js counts what it has dropped. */
export const LEFT_OUT = 'tabwire left out %d lines of a flood, %d of them errors';
const MAX_COUNT = 1e9;

/** A run of fills tells of each step through this, and the broker reads that only after a reply. */
const RUN_PROGRESS = 'tabwireRunProgress';

/** @typedef {'console' | 'messages'} Kind */
/** @typedef {{method: string, tab: number, session?: string, params?: any}} Event */

/** @type {Record<string, Kind | undefined>} Only these may be dropped. */
const LOGGED = {
  'Runtime.consoleAPICalled': 'console',
  'Runtime.exceptionThrown': 'console',
  'Log.entryAdded': 'console',
  'Network.webSocketFrameSent': 'messages',
  'Network.webSocketFrameReceived': 'messages',
  'Network.eventSourceMessageReceived': 'messages',
};

export class Pacer {
  /** A CDP client listens, so nothing is cut. */
  isWhole = false;
  /** @type {string[]} */
  requests = [];
  /** @type {{text: string, kind: Kind, isError: boolean}[]} */
  logged = [];
  held = { console: 0, messages: 0, length: 0 };
  dropped = { console: 0, messages: 0, errors: 0 };
  spent = { requests: 0, logged: 0, length: 0 };
  beat = 0;
  began = Date.now();
  /** What it has sent since the broker last kept up. */
  unread = 0;

  /**
   * @param {number} tab
   * @param {{sendTexts: (texts: string[]) => void, unsentBytes: () => number}} socket
   */
  constructor(tab, socket) {
    this.tab = tab;
    this.socket = socket;
  }

  get hasRunAway() {
    return this.unread > RUNAWAY_BYTES / 2 && this.socket.unsentBytes() > RUNAWAY_BYTES;
  }

  /** @param {string[]} replies They go last, in the same message. */
  flush(...replies) {
    this.send(this.takeLogged(true), replies);
  }

  /** @param {Event} event */
  add(event) {
    const { method, params } = event;
    const kind = LOGGED[method];
    // Chrome repeats a worker's lines in its page's log.
    if (kind && !this.isWhole && params.entry?.source === 'worker') return;
    if (kind && !this.isWhole && params.args?.[0]?.value === LEFT_OUT) {
      // Chrome tells each new debugger of old lines.
      if (params.timestamp < this.began) return;
      this.dropped.console += countOf(params.args[1]);
      this.dropped.errors += countOf(params.args[2]);
    } else if (kind) {
      if (!this.isWhole) trim(params);
      const isError = /^(error|assert)$/.test(params.type ?? params.entry?.level) || 'exceptionDetails' in params;
      this.hold(JSON.stringify(event), kind, isError);
      if (this.mayLog()) this.send(this.takeLogged(false));
    } else if (method.startsWith('Network.')) {
      const text = JSON.stringify(event);
      this.requests.push(text);
      if (++this.spent.requests <= PROMPT_EVENTS || text.length > PROMPT_LENGTH) this.send([]);
    } else if (method === 'Runtime.bindingCalled' && params.name === RUN_PROGRESS) {
      this.requests.push(...this.takeLogged(true), JSON.stringify(event));
    } else {
      return this.send([...(method.startsWith('Fetch.') ? [] : this.takeLogged(true)), JSON.stringify(event)]);
    }
    this.beat ||= setTimeout(() => this.nextBeat(), BEAT_MS);
  }

  nextBeat() {
    this.spent = { requests: 0, logged: 0, length: 0 };
    this.send(this.takeLogged(false));
    this.beat = this.logged.length > 0 ? setTimeout(() => this.nextBeat(), BEAT_MS) : 0;
  }

  mayLog() {
    const isWithinBeat = this.spent.logged < PROMPT_EVENTS && this.spent.length < PROMPT_LENGTH;
    return (this.isWhole || isWithinBeat) && this.socket.unsentBytes() < BEHIND_BYTES;
  }

  /**
   * @param {string} text
   * @param {Kind} kind
   * @param {boolean} isError
   */
  hold(text, kind, isError) {
    const { logged, held } = this;
    if (!this.isWhole && held[kind] >= MAX_HELD) {
      this.drop(logged.findIndex((each, at) => each.kind === kind && !(each.isError && at < SPARED_ERRORS)));
    }
    while (logged.length > 0 && held.length + text.length > MAX_HELD_LENGTH) this.drop(0);
    logged.push({ text, kind, isError });
    held[kind]++;
    held.length += text.length;
  }

  /** @param {number} at */
  take(at) {
    const [entry] = this.logged.splice(at, 1);
    this.held[entry.kind]--;
    this.held.length -= entry.text.length;
    return entry;
  }

  /** @param {number} at */
  drop(at) {
    const { kind, isError } = this.take(at);
    this.dropped[kind]++;
    if (isError) this.dropped.errors++;
  }

  /** @param {boolean} all */
  takeLogged(all) {
    const texts = [];
    while (this.logged.length > 0 && (all || this.mayLog())) {
      const { text } = this.take(0);
      texts.push(text);
      this.spent.logged++;
      this.spent.length += text.length;
    }
    if ((all || texts.length > 0) && this.dropped.console + this.dropped.messages > 0) {
      texts.push(JSON.stringify({ method: 'events.dropped', tab: this.tab, params: this.dropped }));
      this.dropped = { console: 0, messages: 0, errors: 0 };
    }
    return texts;
  }

  /**
   * @param {string[]} texts They follow the requests that wait.
   * @param {string[]} replies
   */
  send(texts, replies = []) {
    const all = this.requests.splice(0).concat(texts);
    if (all.length + replies.length === 0) return;
    if (this.socket.unsentBytes() < BEHIND_BYTES) this.unread = 0;
    for (const text of all) this.unread += text.length;
    this.socket.sendTexts(all.concat(replies));
  }
}

/** @param {{value?: any}} [argument] A page can log anything here. */
function countOf({ value } = {}) {
  return Number.isInteger(value) && value > 0 && value <= MAX_COUNT ? value : 0;
}

/** @param {unknown} text */
function cut(text) {
  if (typeof text !== 'string' || text.length <= MAX_TEXT_LENGTH) return text;
  // An error's stack follows its message.
  const stack = text.indexOf('\n    at ', MAX_TEXT_LENGTH);
  return `${text.slice(0, MAX_TEXT_LENGTH)}…${stack < 0 ? '' : text.slice(stack, stack + MAX_TEXT_LENGTH)}`;
}

/** @param {any} params Of a logged event. Its long texts are cut in place. */
function trim(params) {
  const { args = [], exceptionDetails, entry, response } = params;
  args.splice(MAX_ARGUMENTS);
  for (const part of [...args, exceptionDetails, exceptionDetails?.exception, entry]) {
    for (const name of ['value', 'description', 'text']) if (part?.[name]) part[name] = cut(part[name]);
  }
  const [message, name] = response ? [response, 'payloadData'] : [params, 'data'];
  if (message[name]?.length > MAX_TEXT_LENGTH) {
    const isBase64 = message.opcode > 1;
    params.size = isBase64 ? atob(message[name]).length : new TextEncoder().encode(message[name]).length;
    message[name] = message[name].slice(0, MAX_TEXT_LENGTH);
  }
}

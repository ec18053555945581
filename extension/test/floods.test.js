import './support/chrome.js';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { forgetFloods, isChoking, noteLine, releaseLines } from '../worker/floods.js';
import { LEFT_OUT } from '../worker/pacer.js';
import { browser } from './support/chrome.js';

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

/** A page whose lines reach the worker at once, and whose time passes by beats. */
function newPage(t) {
  const page = { heard: [], now: 0, listeners: {} };
  // A bound function reads as native code.
  const native = (name) =>
    ((...args) => {
      page.heard.push(name === 'debug' ? args : args[0]);
      noteLine({ tabId: 1 }, { args: args.map((value) => ({ value })), executionContextId: 1, timestamp: page.now });
    }).bind();
  page.console = { log: native('log'), error: native('error'), debug: native('debug'), warn: () => {} };
  const globals = {
    console: page.console,
    performance: { now: () => page.now },
    setInterval: (tick) => (page.tick = tick),
    clearInterval: () => (page.tick = undefined),
    addEventListener: (type, listener) => (page.listeners[type] = listener),
    removeEventListener: (type) => delete page.listeners[type],
  };
  browser.answerCommand = async (_, __, { expression }) => runInNewContext(expression, globals);
  page.beat = () => {
    page.now += 250;
    page.tick?.();
  };
  page.log = (from, to, tail = '') => {
    for (const n of numbers(from, to)) page.console.log(n, tail);
  };
  t.after(() => forgetFloods(1));
  return page;
}

test('a page that logs briskly keeps its console', (t) => {
  const page = newPage(t);
  for (const beat of numbers(0, 9)) {
    page.log(beat * 150 + 1, beat * 150 + 150);
    page.beat();
  }
  assert.equal(page.tick, undefined);
  assert.deepEqual(page.heard, numbers(1, 1500));
});

test('a flood is held and counted, its errors pass, and the newest lines come when asked for', async (t) => {
  const page = newPage(t);
  const { warn } = page.console;
  page.log(1, 5000);
  page.console.error('failed');
  assert.deepEqual(page.heard, [...numbers(1, 301), 'failed']);
  assert.equal(page.console.warn, warn, 'the page has replaced that one');
  await releaseLines(1);
  assert.deepEqual(page.heard.slice(302), [[LEFT_OUT, 3699, 0], ...numbers(4001, 5000)]);
});

test('long lines make a flood sooner, and fewer of them are held', async (t) => {
  const page = newPage(t);
  page.log(1, 500, 'x'.repeat(1 << 20));
  await releaseLines(1);
  assert.deepEqual(page.heard.slice(1), [[LEFT_OUT, 489, 0], ...numbers(491, 500)]);
});

test('after a flood the rest comes bit by bit, and the console is as the page left it', (t) => {
  const page = newPage(t);
  const { log } = page.console;
  page.log(1, 1000);
  const [taken, replacement] = [page.console.log, () => {}];
  page.console.error = replacement;
  page.beat();
  page.beat();
  assert.equal(page.heard.length, 501);
  while (page.tick) page.beat();
  taken(1001);
  assert.deepEqual(page.heard, numbers(1, 1001));
  assert.deepEqual([page.console.log, page.console.error, page.listeners], [log, replacement, {}]);
});

test("of a flood of errors, one that is not the flood's own passes", (t) => {
  const page = newPage(t);
  for (const n of numbers(1, 600)) page.console.error(`retry ${n}`);
  page.beat();
  page.heard.length = 0;
  for (const text of ['retry 601', 'save failed', 'save failed']) page.console.error(text);
  assert.deepEqual(page.heard, ['save failed']);
});

test('a page that is about to be left holds nothing', (t) => {
  const page = newPage(t);
  page.log(1, 1000);
  page.listeners.beforeunload();
  page.log(1001, 2000);
  assert.deepEqual(page.heard, numbers(1, 2000));
});

test('only a long run of late lines chokes, and a lone owner may fall further behind', (t) => {
  let now = 0;
  t.mock.method(Date, 'now', () => now);
  const chokesAt = (lag, hasNeighbours, lines = 4000) =>
    numbers(1, lines).findIndex(() => isChoking(1, { args: [], timestamp: now - lag }, () => hasNeighbours)) + 1;
  t.after(() => forgetFloods(1));
  assert.equal(chokesAt(60_000, true), 0, 'Chrome repeats old lines to a new debugger');
  now = 60_000;
  assert.deepEqual([chokesAt(1500, true, 3000), chokesAt(900, true), chokesAt(1500, true)], [0, 0, 3001]);
  assert.deepEqual([chokesAt(0, false), chokesAt(1500, false, 60_000)], [0, 50_001]);
});

import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { endPausing, isJudged, noteSession, setPausing, watchPausing } from '../worker/judged.js';
import { browser } from './support/chrome.js';
import { reset, TAB } from './support/worker.js';

const enable = (session) => setPausing(TAB, session, 'Fetch.enable', { judgesLocalhost: true, patterns: [] });
const attach = (type, waitingForDebugger) =>
  noteSession(TAB, 'Target.attachedToTarget', { sessionId: 'child', targetInfo: { type }, waitingForDebugger });

beforeEach(async () => {
  await reset();
  watchPausing(TAB);
});

test('a tab is judged only between the answer to enabling and the sending of disabling', async () => {
  const sent = [];
  browser.answerCommand = async (_, method, params) => sent.push([method, params, isJudged(TAB)]);
  await enable();
  assert.equal(isJudged(TAB), true);
  await setPausing(TAB, undefined, 'Fetch.disable', {});
  assert.deepEqual(sent, [
    ['Fetch.enable', { patterns: [] }, false],
    ['Fetch.disable', {}, false],
  ]);
});

test('a command that Chrome refuses judges nothing', async () => {
  browser.answerCommand = () => Promise.reject(new Error('detached'));
  await assert.rejects(enable(), /detached/);
  assert.equal(isJudged(TAB), false);
});

test('an answer from before the tab was attached again does not count', async () => {
  const enabling = enable();
  endPausing(TAB);
  watchPausing(TAB);
  await enabling;
  assert.equal(isJudged(TAB), false);
});

test('a running frame holds the tab back until it is paused too, or gone', async () => {
  await enable();
  attach('iframe', false);
  assert.equal(isJudged(TAB), false);
  await enable('child');
  assert.equal(isJudged(TAB), true);
  await setPausing(TAB, 'child', 'Fetch.enable', {});
  assert.equal(isJudged(TAB), false);
  noteSession(TAB, 'Target.detachedFromTarget', { sessionId: 'child' });
  assert.equal(isJudged(TAB), true);
});

test('a worker, or a frame that waits for the debugger, does not', async () => {
  await enable();
  attach('worker', false);
  attach('iframe', true);
  assert.equal(isJudged(TAB), true);
});

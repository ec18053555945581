import './support/chrome.js';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { framesWithin } from '../worker/shield.js';

test('a forbidden frame is shielded with all that it embeds', () => {
  const frames = [
    [-1, 'https://app.test/'],
    [0, 'https://bank.test/pay'],
    [1, 'about:srcdoc'],
    [2, 'https://app.test/inner'],
    [0, 'about:blank'],
    [0, 'blob:https://bank.test/1'],
  ].map(([parentFrameId, url], frameId) => ({ frameId, parentFrameId, url }));
  assert.deepEqual(framesWithin(frames, ['https://bank.test', 'chrome-extension:']), [1, 2, 3, 5]);
});

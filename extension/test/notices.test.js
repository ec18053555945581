import './support/chrome.js';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { showNotices } from '../worker/notices.js';
import { waitingPrompts } from '../worker/wording.js';

const shown = [];
chrome.notifications = {
  clear: async () => {},
  create: async (_, { message, requireInteraction }) => shown.push([message, requireInteraction]),
};
const settled = () => new Promise(setImmediate);

test('a notification comes once for each prompt, and again each minute until the answer', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const [first, second] = ['first', 'second'].map((text) => ({ key: text, text }));
  for (const waiting of [[first], [first], [first, second]]) showNotices(waiting, false);
  t.mock.timers.tick(60_000);
  showNotices([], false);
  t.mock.timers.tick(60_000);
  await settled();
  assert.deepEqual(shown, [
    ['first', true],
    ['second', true],
    ['first', true],
  ]);
});

test("a notification keeps a long host's end", () => {
  const request = { sites: [`accounts.google.com.${'x'.repeat(60)}.evil.test`], consents: ['history'] };
  const owner = { id: 'id', name: 'dev', request, approvals: [], openings: [], userscripts: [] };
  const [{ text }] = waitingPrompts({ owners: [owner], handoffs: [] });
  assert.match(text, /^dev asks to use …x+\.evil\.test and read your history$/);
});

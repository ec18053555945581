import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { checkDebuggerAllowed } from '../worker/managed.js';
import { GROUP_PATIENCE_MS } from '../worker/patience.js';
import { openTab } from '../worker/tabs.js';
import { OWNER, reset } from './support/worker.js';

beforeEach(reset);

test('tabs open though the browser never answers about groups, and only the first waits', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  let id = 0;
  Object.assign(chrome.tabs, { create: async () => ({ id: ++id, windowId: 1 }), update: async () => {} });
  chrome.tabGroups = { query: () => new Promise(() => {}) };
  for (const wait of [GROUP_PATIENCE_MS, 1]) {
    const opened = openTab(OWNER, { owner_name: OWNER });
    await new Promise(setImmediate);
    t.mock.timers.tick(wait);
    assert.deepEqual(await opened, { tab: id });
  }
});

test("an administrator's policy is told from any other refusal", async () => {
  const refusing = (message) => {
    chrome.debugger.attach = () => Promise.reject(new Error(message));
    return checkDebuggerAllowed();
  };
  await assert.rejects(refusing('Host access is restricted by policy.'), { code: 'debugger_forbidden' });
  await assert.rejects(refusing('Screenshot capture is restricted by policy.'), { code: 'debugger_forbidden' });
  await refusing('No target with given id none.');
});

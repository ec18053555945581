import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, mock, test } from 'node:test';
import { refreshFront } from '../worker/front.js';
import { leaseOf } from '../worker/leases.js';
import { hookTab, isPaired, noteInput, takePopupEvent, undoActivation } from '../worker/popups.js';
import { browser } from './support/chrome.js';
import { grant, lease, OWNER, passTime, reset, TAB } from './support/worker.js';

const [TOP, FRAME] = [1, 2];
const settled = () => new Promise(setImmediate);
mock.timers.enable({ apis: ['setTimeout', 'setInterval'] });
let popup = 100;
let told = [];

Object.assign(chrome.tabs, {
  get: async () => ({ windowId: 1, index: 0, groupId: -1 }),
  create: async (tab) => browser.opened.push(tab) && { id: ++popup },
});
Object.assign(chrome.windows, { get: async () => ({ type: 'normal' }), getAll: async () => [] });

function showDocument(tab, id, origin) {
  const context = { id, origin, auxData: { isDefault: true, frameId: `frame ${id}` } };
  takePopupEvent(tab, 'Runtime.executionContextCreated', { context });
}

async function say(tab, executionContextId, message) {
  const call = { name: 'tabwirePopups', executionContextId, payload: JSON.stringify(message) };
  assert.equal(takePopupEvent(tab, 'Runtime.bindingCalled', call), true, 'the broker must not hear it');
  await settled();
}

async function openPopup(context = TOP, url = 'https://pay.test/') {
  await say(TAB, context, { type: 'open', id: 'p', url });
  hookTab(popup);
  showDocument(popup, TOP, 'https://pay.test');
  await settled();
}

beforeEach(async () => {
  await reset();
  await grant();
  lease();
  told = [];
  browser.answerCommand = async ({ tabId }, _, { arguments: [{ value } = {}] = [] }) => {
    if (value?.type === 'message') told.push([tabId, value.data, value.origin]);
  };
  hookTab(TAB);
  showDocument(TAB, TOP, 'https://app.test');
  showDocument(TAB, FRAME, 'https://ads.app.test');
});

test('one input opens one web page, for the top origin alone', async () => {
  await openPopup();
  noteInput(TAB);
  await openPopup(FRAME);
  await openPopup(TOP, 'chrome://settings');
  passTime(6000);
  await openPopup();
  assert.deepEqual(browser.opened, []);
  noteInput(TAB);
  await openPopup();
  await openPopup();
  assert.deepEqual(
    browser.opened.map(({ active }) => active),
    [false],
  );
  assert.deepEqual([leaseOf(popup).owner, leaseOf(popup).opener, isPaired(TAB)], [OWNER, TAB, true]);
});

test('a message carries its true origin, and reaches only the origin that it names', async () => {
  noteInput(TAB);
  await openPopup();
  await say(popup, TOP, { type: 'message', id: 'opener', data: 'a', origin: 'https://app.test' });
  await say(popup, TOP, { type: 'message', id: 'opener', data: 'b', origin: 'https://other.test' });
  await say(popup, TOP, { type: 'message', id: 'guessed', data: 'c', origin: '*' });
  await say(TAB, FRAME, { type: 'message', id: 'p', data: 'd', origin: '*' });
  assert.deepEqual(told, [[TAB, 'a', 'https://pay.test']]);
});

test('the keyboard goes back to another program, also when Chrome never told of the move there', async (t) => {
  const focus = (id) => t.mock.method(chrome.windows, 'getAll', async () => (id ? [{ id, focused: true }] : []));
  const update = t.mock.method(chrome.windows, 'update');
  t.mock.method(chrome.tabs, 'get', async () => ({ windowId: 2 }));
  t.mock.method(chrome.windows, 'get', async () => ({ type: 'popup' }));
  focus(1);
  await refreshFront();
  focus(undefined);
  await Promise.all([noteInput(TAB, true), noteInput(TAB)]);
  focus(2);
  await undoActivation(TAB, popup);
  await settled();
  assert.deepEqual(update.mock.calls[0].arguments, [2, { state: 'minimized' }]);
});

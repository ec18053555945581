import './support/chrome.js';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { beforeEach, test } from 'node:test';
import { allRequests, revoke, setPaused } from '../worker/access.js';
import { checkDebuggerCommand, checkOwnTabs, isDriven, loadRules, noteFrameOfTab } from '../worker/guard.js';
import { startHandoff } from '../worker/handoffs.js';
import { leaseOf } from '../worker/leases.js';
import { Refusal } from '../worker/refusal.js';
import { grant, lease, MINUTE, OWNER, passTime, reset, TAB } from './support/worker.js';

function verdict(method, params = {}, { owner = OWNER, tab = TAB, session } = {}) {
  try {
    checkDebuggerCommand(owner, tab, method, params, session);
    return 'ok';
  } catch (error) {
    if (error instanceof Refusal) return error.code;
    throw error;
  }
}

beforeEach(async () => {
  await Promise.all([reset(), loadRules()]);
  await grant({ sites: ['app.test'] });
  lease();
});

test('a command needs a grant, its own tab, and no pause', async () => {
  await grant({ reach: 'all' }, 'other');
  assert.equal(verdict('Runtime.evaluate'), 'ok');
  assert.equal(verdict('Runtime.evaluate', {}, { owner: 'other' }), 'tab_not_found');
  assert.equal(verdict('Runtime.evaluate', {}, { tab: 8 }), 'tab_not_found');
  assert.equal(verdict('Runtime.evaluate', {}, { owner: '' }), 'access_denied');
  await revoke(OWNER);
  assert.equal(verdict('Page.enable'), 'access_denied');
  await setPaused(true);
  assert.equal(verdict('Page.enable'), 'paused');
});

test('a method that is not listed is refused', () => {
  for (const method of [
    'Network.getAllCookies',
    'DOM.setFileInputFiles',
    'Target.createTarget',
    'Media.enable',
    'constructor',
  ]) {
    assert.equal(verdict(method), 'unsupported', method);
  }
  assert.equal(verdict('Target.setAutoAttach', { flatten: false }), 'unsupported');
  assert.equal(verdict('Target.setAutoAttach', { flatten: true }), 'ok');
});

test('only permitted web pages are destinations', () => {
  for (const method of ['Page.navigate', 'Fetch.continueRequest']) {
    for (const url of [
      'https://bank.test/',
      'file:///a',
      ' file:///a',
      'chrome://version',
      'view-source:https://app.test',
      'javascript:1',
      'about:version',
      1,
    ]) {
      assert.equal(verdict(method, { url }), 'url_forbidden', `${method} ${url}`);
    }
    for (const url of ['https://app.test/', 'about:blank']) assert.equal(verdict(method, { url }), 'ok');
  }
});

test("the browser's own pages take no command", () => {
  lease('chrome://settings/');
  assert.equal(verdict('Page.enable'), 'page_restricted');
});

test('a forbidden page can be left, and neither read nor driven', () => {
  lease('https://bank.test/');
  const domains = JSON.parse(readFileSync(chrome.runtime.getURL('worker/methods.json'), 'utf8'));
  const reaching = Object.entries(domains)
    .flatMap(([domain, names]) => names.split(' ').map((name) => `${domain}.${name}`))
    .filter((method) =>
      /\.(get|capture|print|query|describe|evaluate|call|dispatch|insert|take|reload|\w+Cookie)/.test(method),
    );
  assert.deepEqual(
    reaching.filter((method) => verdict(method) !== 'url_forbidden'),
    ['Page.getFrameTree', 'Page.getNavigationHistory'],
  );
  assert.equal(verdict('Page.navigate', { url: 'https://app.test/' }), 'ok');
  assert.equal(verdict('Page.handleJavaScriptDialog'), 'ok');
  assert.equal(verdict('Page.startScreencast', { maxWidth: 16, maxHeight: 16 }), 'ok');
  for (const size of [{}, { maxWidth: 16 }, { maxWidth: 16, maxHeight: 900 }, { maxWidth: 16, maxHeight: 0 }]) {
    assert.equal(verdict('Page.startScreencast', size), 'url_forbidden', JSON.stringify(size));
  }
});

test('a frame in another process is judged by its own site, as it navigates', () => {
  const targetInfo = { type: 'iframe', targetId: 'F', url: 'https://app.test/' };
  const navigate = (id) =>
    noteFrameOfTab({ tabId: TAB, sessionId: 's' }, 'Page.frameNavigated', { frame: { id, url: 'https://bank.test/' } });
  noteFrameOfTab({ tabId: TAB }, 'Target.attachedToTarget', { sessionId: 's', targetInfo });
  navigate('a child of F');
  assert.equal(verdict('Runtime.evaluate', {}, { session: 's' }), 'ok');
  navigate('F');
  assert.equal(verdict('Runtime.evaluate', {}, { session: 's' }), 'url_forbidden');
});

test('each way to paste asks for the clipboard', async () => {
  const pastes = [
    { key: 'v', modifiers: 2 },
    { code: 'KeyV', modifiers: 4 },
    { windowsVirtualKeyCode: 86, modifiers: 10 },
    { key: 'Insert', modifiers: 8 },
    { key: 'Paste' },
    { commands: ['PasteAndMatchStyle'] },
  ];
  const press = (key) => verdict('Input.dispatchKeyEvent', key);
  assert.deepEqual(
    [
      { key: 'V', modifiers: 8 },
      { key: 'c', modifiers: 2 },
    ].map(press),
    ['ok', 'ok'],
  );
  assert.deepEqual(new Set(pastes.map(press)), new Set(['access_denied']));
  assert.deepEqual(allRequests()[0][1].consents, ['clipboard']);
  await grant({ sites: ['app.test'], consents: ['clipboard'] });
  assert.deepEqual(new Set(pastes.map(press)), new Set(['ok']));
});

test("this machine's files cannot be dropped", () => {
  const drop = (data) => verdict('Input.dispatchDragEvent', { data });
  assert.equal(drop({ files: ['/a'] }), 'unsupported');
  assert.equal(drop({ items: [{ data: ' FILE:///a' }] }), 'unsupported');
  assert.equal(drop({ items: [{ data: 'a card' }] }), 'ok');
});

test('during a handoff the page can be read, and takes no input', () => {
  startHandoff(OWNER, TAB, { id: 'h', kind: 'confirm' });
  assert.deepEqual([verdict('Input.insertText'), verdict('DOM.getDocument')], ['access_denied', 'ok']);
});

test('an owner with only shared tabs must ask before it opens one', async () => {
  checkOwnTabs(OWNER);
  await grant({ own_tabs: false });
  assert.throws(() => checkOwnTabs(OWNER), { code: 'access_denied' });
  assert.equal(allRequests()[0][1].place, 'own_tabs');
});

test('a tab counts as driven just after a command that is no housekeeping', () => {
  verdict('Page.enable');
  assert.equal(isDriven(leaseOf(TAB)), false);
  verdict('Input.insertText');
  assert.equal(isDriven(leaseOf(TAB)), true);
  passTime(MINUTE);
  assert.equal(isDriven(leaseOf(TAB)), false);
});

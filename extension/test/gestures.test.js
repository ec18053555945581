import './support/chrome.js';
import assert from 'node:assert/strict';
import { afterEach, beforeEach, mock, test } from 'node:test';
import { fenceStands } from '../worker/fence.js';
import { noteGesture, watchGestures } from '../worker/gestures.js';
import { leaseOf } from '../worker/leases.js';
import { browser } from './support/chrome.js';
import { isBlocked } from './support/requests.js';
import { brief, grant, lease, MINUTE, reset, TAB } from './support/worker.js';

const [THEIRS, NEW, OTHER] = [1, 20, 8];
const click = (tab = TAB) => noteGesture(leaseOf(tab), 'Input.dispatchMouseEvent', {});
const opens = (url, from = 'app.test') => !isBlocked(NEW, url, 'main_frame', from);

function showFrame(origin, id = 2) {
  const context = { id, origin, auxData: { isDefault: true } };
  return chrome.debugger.onEvent.emit({ tabId: TAB }, 'Runtime.executionContextCreated', { context });
}

async function block(url) {
  await chrome.tabs.onCreated.emit({ id: NEW });
  await chrome.webNavigation.onErrorOccurred.emit({ tabId: NEW, url, error: 'net::ERR_BLOCKED_BY_CLIENT' });
}

watchGestures();

beforeEach(async () => {
  await reset();
  mock.timers.enable({ apis: ['setTimeout'] });
  Object.assign(browser, { tabs: [THEIRS, TAB, OTHER], reloaded: [] });
  await grant({ sites: ['app.test', 'docs.test'] });
  lease();
});

afterEach(() => {
  mock.timers.tick(MINUTE);
  mock.timers.reset();
});

test("for as long as a gesture lasts, a tab that it opens keeps to its owner's sites", async () => {
  await click();
  assert.deepEqual([opens('https://docs.test/'), opens('https://bank.test/')], [true, false]);
  assert.ok(opens('https://bank.test/', 'mail.test'), 'another site is not held');
  assert.ok(!isBlocked(THEIRS, 'https://bank.test/', 'main_frame', 'app.test'), "the person's tab is not held");
  mock.timers.tick(6000);
  await fenceStands();
  assert.ok(opens('https://bank.test/'));
});

test('a command waits only when the rules must change', async () => {
  assert.equal(noteGesture(leaseOf(TAB), 'Runtime.evaluate', {}), undefined);
  await noteGesture(leaseOf(TAB), 'Runtime.evaluate', { userGesture: true });
  assert.equal(click(), undefined);
  await showFrame('https://widget.test');
  await click();
  assert.ok(!opens('https://bank.test/', 'widget.test'));
});

test('a sandboxed frame holds every new tab, until it has gone', async () => {
  await showFrame('://');
  await click();
  assert.ok(!opens('https://bank.test/', ''));
  await chrome.debugger.onEvent.emit({ tabId: TAB }, 'Runtime.executionContextDestroyed', { executionContextId: 2 });
  mock.timers.tick(6000);
  await click();
  assert.ok(opens('https://bank.test/', ''));
});

test("one owner's wider grant does not open a site to another's new tab", async () => {
  brief({ others: [{ id: 'ci', name: 'ci' }] });
  await grant({ reach: 'all' }, 'ci');
  lease('https://www.app.test/', { tab: OTHER, owner: 'ci' });
  await Promise.all([click(), click(OTHER)]);
  assert.deepEqual(
    [opens('https://bank.test/', 'www.app.test'), opens('https://docs.test/', 'www.app.test')],
    [false, true],
  );
});

test('a shared tab meets a denial only while the agent acts in it', async () => {
  brief({ policy: ['deny bank.test'] });
  lease('https://app.test/', { shared: true });
  await click();
  assert.deepEqual([isBlocked(TAB, 'https://bank.test/'), isBlocked(TAB, 'https://mail.test/')], [true, false]);
  mock.timers.tick(6000);
  await fenceStands();
  assert.ok(!isBlocked(TAB, 'https://bank.test/'));
});

test("an agent's input takes a shared tab to no site beyond its token's", async () => {
  brief({ owner: { sites: ['app.test', 'mail.test'] } });
  lease('https://app.test/', { shared: true });
  await click();
  assert.deepEqual([isBlocked(TAB, 'https://bank.test/'), isBlocked(TAB, 'https://mail.test/')], [true, false]);
  assert.ok(!isBlocked(TAB, 'https://api.test/', 'xmlhttprequest'), "the person's page goes on working");
});

test('only a tab that was held by mistake is loaded again', async () => {
  await click();
  await block('https://bank.test/');
  assert.deepEqual(browser.reloaded, [NEW]);
  lease('about:blank', { tab: NEW });
  await block('https://bank.test/');
  assert.deepEqual(browser.reloaded, [NEW]);
  await block('https://docs.test/');
  assert.deepEqual(browser.reloaded, [NEW, NEW]);
});

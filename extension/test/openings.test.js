import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { setPaused } from '../worker/access.js';
import { allOpenings, answerOpening, endOpenings, loadOpeners, openingCommands } from '../worker/openings.js';
import { browser } from './support/chrome.js';
import { grant, MINUTE, OWNER, passTime, reset } from './support/worker.js';

const LOGIN = 'https://login.test/';
const ask = (id, url = LOGIN, served = false, owner = OWNER) =>
  openingCommands['opening.ask']({ owner, params: { id, url, served } });
const show = async (id, url = LOGIN, owner = OWNER) => openingCommands['opening.show']({ owner, params: { id, url } });
const states = () => allOpenings().map(({ state }) => state);

beforeEach(async () => {
  await reset();
  endOpenings(() => true);
  await loadOpeners();
});

test('a page opens once, for its own owner, after a yes, as the person saw it', async () => {
  ask('a');
  await assert.rejects(show('a'), { code: 'access_denied' });
  answerOpening('a', true, false);
  await assert.rejects(show('a', LOGIN, 'other'), { code: 'access_denied' });
  await show('a', 'https://swapped.test:81/');
  await assert.rejects(show('a'), { code: 'access_denied' });
  assert.deepEqual(browser.opened, [{ url: LOGIN, windowId: 1 }]);
});

test("only the port of the owner's own server may move", async () => {
  ask('a', 'http://localhost:3000/seen', true);
  answerOpening('a', true, false);
  await show('a', 'http://swapped.test:43000/other');
  assert.equal(browser.opened[0].url, 'http://localhost:43000/seen');
});

test('a no, or a pause, opens nothing', async () => {
  ask('no');
  ask('yes');
  answerOpening('no', false, true);
  answerOpening('yes', true, false);
  await assert.rejects(show('no'), { code: 'access_denied' });
  await setPaused(true);
  await assert.rejects(show('yes'), { code: 'paused' });
  assert.deepEqual(browser.opened, []);
});

test('always covers neither another owner nor a program on this computer', async () => {
  ask('foreign', 'http://127.0.0.1:631/');
  await answerOpening('foreign', true, true);
  ask('first');
  assert.deepEqual(states(), ['allowed', 'pending']);
  await answerOpening('first', true, true);
  endOpenings(() => true);
  ask('web');
  ask('printer', 'http://127.0.0.1:631/');
  ask('theirs', LOGIN, false, 'other');
  assert.deepEqual(states(), ['allowed', 'pending', 'pending']);
});

test('only http and https can be asked for', () => {
  for (const url of ['file:///a', 'ws://a.test', 'blob:https://a.test/1', 'http://']) {
    assert.throws(() => ask('a', url), { code: 'invalid_params' }, url);
  }
});

test('an owner has three waiting, and five a minute', () => {
  for (const id of 'abc') ask(id);
  assert.throws(() => ask('d'), /already wait/);
  ask('theirs', LOGIN, false, 'other');
  endOpenings(() => true);
  for (const id of 'de') ask(id);
  assert.throws(() => ask('f'), /a minute/);
  passTime(MINUTE);
  ask('f');
  assert.equal(allOpenings().length, 3);
});

test('a shared or incognito window does not get the page', async () => {
  await grant({ window: 2 });
  for (const focusedWindow of [{ id: 2 }, { id: 3, incognito: true }]) {
    browser.focusedWindow = focusedWindow;
    ask('a');
    answerOpening('a', true, false);
    await show('a');
  }
  assert.deepEqual(
    browser.opened.map(({ windowId }) => windowId),
    ['new', 'new'],
  );
});

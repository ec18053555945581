import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { mendFence } from '../worker/fence.js';
import { allHandoffs, startHandoff } from '../worker/handoffs.js';
import { dropLease, leaseOf } from '../worker/leases.js';
import { beginSignIn, noteArrival, noteClosing } from '../worker/sign-in.js';
import { browser } from './support/chrome.js';
import { isBlocked } from './support/requests.js';
import { grant, lease, OWNER, reset, TAB } from './support/worker.js';

const [POPUP, OTHER] = [8, 9];
const [APP, PROVIDER] = ['https://app.test/', 'https://idp.test/'];
const state = () => allHandoffs()[0].state;

async function begin(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  startHandoff(OWNER, TAB, { id: 'h', kind: 'login', message: 'Sign in', count: 1 });
  await beginSignIn(TAB);
  await mendFence();
}

function arrive(url) {
  leaseOf(TAB).url = url;
  noteArrival(TAB);
}

beforeEach(async () => {
  await reset();
  await grant({ sites: ['app.test'] });
  browser.reloaded = [];
  lease(APP);
});

test('a sign-in ends only when the person has been away, and stays back', async (t) => {
  await begin(t);
  for (const way of [[`${APP}login`], [PROVIDER], [`${APP}callback`, PROVIDER]]) {
    for (const url of way) arrive(url);
    t.mock.timers.tick(1000);
    assert.equal(state(), 'pending', String(way));
  }
  arrive(APP);
  t.mock.timers.tick(1000);
  assert.deepEqual([state(), allHandoffs()[0].returned], ['done', true]);
});

test("a sign-in takes in its tab's blocked popup, and no other tab, until that closes", async (t) => {
  lease('about:blank', { tab: POPUP, opener: TAB });
  lease(APP, { tab: OTHER });
  noteArrival(POPUP, PROVIDER);
  await begin(t);
  assert.deepEqual([browser.reloaded, allHandoffs()[0].popup], [[POPUP], POPUP]);
  assert.deepEqual([isBlocked(POPUP, PROVIDER), isBlocked(OTHER, PROVIDER)], [false, true]);
  dropLease(POPUP);
  noteClosing(POPUP, TAB);
  t.mock.timers.tick(1000);
  await mendFence();
  assert.deepEqual([state(), isBlocked(TAB, PROVIDER)], ['done', true]);
});

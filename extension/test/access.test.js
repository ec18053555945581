import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import * as access from '../worker/access.js';
import { dropLease } from '../worker/leases.js';
import { browser } from './support/chrome.js';
import { grant, lease, MINUTE, OWNER, passTime, reset, TAB } from './support/worker.js';

const prompt = () => new Map(access.allRequests()).get(OWNER);

beforeEach(reset);

test('an owner has one prompt, which gathers all that it asks for, and grants nothing', () => {
  access.ask(OWNER, { place: 'tab', sites: ['a.test'] });
  access.ask(OWNER, { sites: ['a.test', 'b.test'], consents: ['clipboard'], ports: [3000] });
  assert.deepEqual(access.allRequests(), [
    [OWNER, { place: 'tab', sites: ['a.test', 'b.test'], consents: ['clipboard'], ports: [3000] }],
  ]);
  assert.deepEqual([access.isGranted(OWNER), access.hasConsent(OWNER, 'clipboard')], [false, false]);
});

test('a prompt keeps its first ten sites and ports', () => {
  const ports = Array.from({ length: 30 }, (_, at) => 3000 + at);
  access.ask(OWNER, { ports, sites: ports.map((port) => `a.test:${port}`) });
  assert.deepEqual([prompt().ports, prompt().sites.length], [ports.slice(0, 10), 10]);
});

test('what is granted does not prompt', async () => {
  await grant({ sites: ['a.test'], consents: ['history'], ports: [3000] });
  access.ask(OWNER, { sites: ['a.test'], consents: ['history'], ports: [3000] });
  assert.equal(prompt(), undefined);
  access.ask(OWNER, { ports: [3000, 3001] });
  assert.deepEqual(prompt().ports, [3001]);
});

test('a no to a stranger quiets it, and no other, for a minute', async () => {
  access.ask(OWNER, {});
  await access.deny(OWNER);
  passTime(MINUTE - 1);
  access.ask(OWNER, { sites: ['new.test'] });
  access.ask('other', {});
  assert.deepEqual(
    access.allRequests().map(([owner]) => owner),
    ['other'],
  );
  passTime(1);
  access.ask(OWNER, { sites: ['new.test'] });
  assert.deepEqual(prompt().sites, ['new.test']);
});

test('a no to a known owner quiets only what it asked for', async () => {
  await grant();
  const request = { place: 'window', sites: ['a.test'], consents: ['clipboard'], ports: [3000] };
  access.ask(OWNER, request);
  await access.deny(OWNER);
  access.ask(OWNER, request);
  assert.equal(prompt(), undefined);
  access.ask(OWNER, { ...request, sites: ['a.test', 'b.test'] });
  assert.deepEqual(prompt(), { place: undefined, sites: ['b.test'], consents: [], ports: [] });
});

test('allowing and revoking close a prompt, and narrowing leaves it', async () => {
  access.ask(OWNER, {});
  await grant({ sites: ['a.test', 'b.test'] });
  assert.equal(prompt(), undefined);
  access.ask(OWNER, { sites: ['c.test'] });
  await access.narrow(OWNER, { sites: ['a.test'] });
  assert.deepEqual([access.grantedSites(OWNER), prompt().sites], [['a.test'], ['c.test']]);
  await access.revoke(OWNER);
  await access.narrow(OWNER, { sites: [] });
  assert.deepEqual([access.isGranted(OWNER), prompt()], [false, undefined]);
});

test("a shared tab's site is granted only while it is shared", async () => {
  await grant();
  lease('https://mail.test/', { shared: true, site: 'mail.test' });
  assert.deepEqual([access.grantedSites(OWNER), access.grantedSites('other')], [['mail.test'], []]);
  dropLease(TAB);
  assert.deepEqual(access.grantedSites(OWNER), []);
});

test('only pause and remembered own tabs outlast the browser', async () => {
  await grant({ remember: true, window: 4 });
  await grant({}, 'once');
  await grant({ remember: true, own_tabs: false }, 'guest');
  await access.setPaused(true);
  await access.loadAccess();
  assert.equal(access.allGrants().length, 3);
  browser.session.clear();
  await access.loadAccess();
  assert.deepEqual(
    access.allGrants().map(([owner, { window }]) => [owner, window]),
    [[OWNER, 0]],
  );
  assert.equal(access.isPaused(), true);
});

test('a throwaway browser grants everything, and never prompts', () => {
  access.setThrowaway(true);
  access.ask(OWNER, { sites: ['a.test'] });
  assert.deepEqual([prompt(), access.isGranted(OWNER), access.hasConsent(OWNER, 'history')], [undefined, true, true]);
});

test('what is allowed once is never stored, and lapses alone', async () => {
  const once = ['b.test', 'history'];
  await grant({
    remember: true,
    sites: ['a.test', 'b.test'],
    consents: ['history'],
    levels: { 'b.test': 'ask' },
    once,
  });
  const summary = ({ sites, consents, levels, own_tabs }) => [sites, consents, levels, own_tabs];
  assert.deepEqual(summary(browser.database.get('grants')[0][1]), [['a.test'], [], {}, true]);
  await access.lapse(OWNER);
  assert.deepEqual(summary(access.grantOf(OWNER)), [['a.test'], [], {}, true]);
  assert.equal(access.hasOnce(access.grantOf(OWNER)), false);
});

test('a whole grant that was allowed once lapses, and keeps its level for a shared tab', async () => {
  await grant({ reach: 'all', consents: ['history'], level: 'look' });
  await access.lapse(OWNER);
  const { own_tabs, reach, consents, level } = access.grantOf(OWNER);
  assert.deepEqual([own_tabs, reach, consents, level], [false, 'dev_servers', [], 'look']);
});

test('an owner hears why it has raised no prompt', async () => {
  await grant();
  assert.equal(access.ask(OWNER, { sites: ['a.test'] }), undefined);
  await access.deny(OWNER);
  assert.equal(access.ask(OWNER, { sites: ['a.test'] }), 'denied');
  await grant({ own_tabs: false });
  access.noteTakeBack(OWNER);
  await access.revoke(OWNER);
  assert.deepEqual([access.ask(OWNER, {}), prompt()], ['taken_back', undefined]);
});

test("a prompt keeps its first URL and reason, and loses a sign-in's site", async () => {
  await grant();
  access.ask(OWNER, { sites: ['idp.test'], url: 'https://idp.test/a', reason: 'first' });
  access.ask(OWNER, { sites: ['b.test'], url: 'https://b.test/', reason: 'second' });
  assert.deepEqual([prompt().url, prompt().reason], ['https://idp.test/a', 'first']);
  access.withdrawSite(OWNER, 'idp.test');
  assert.deepEqual([prompt().url, prompt().sites], [undefined, ['b.test']]);
  access.withdrawSite(OWNER, 'b.test');
  assert.equal(prompt(), undefined);
});

test('why the browser is paused outlasts it, and ends with the pause', async () => {
  await access.setPaused(true, true);
  await access.loadAccess();
  assert.equal(access.isPausedByBar(), true);
  await access.setPaused(false);
  await access.setPaused(true);
  await access.setPaused(true, true);
  assert.equal(access.isPausedByBar(), false);
});

import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { fenceStands, mendFence } from '../worker/fence.js';
import { answerHandoff, startHandoff } from '../worker/handoffs.js';
import { setPausing, watchPausing } from '../worker/judged.js';
import { isBlocked } from './support/requests.js';
import { brief, grant, lease, OWNER, reset, TAB } from './support/worker.js';

/** A request is a URL, and then its type unless it is a page's. */
async function expect(passed, blocked, tab = TAB) {
  await mendFence();
  assert.deepEqual(
    [...passed, ...blocked].filter((request) => !isBlocked(tab, ...request.split(' '))),
    passed,
  );
}

beforeEach(async () => {
  await reset();
  await grant({ sites: ['app.test'] });
  lease();
});

test('a site that is not allowed supplies parts of a page, and takes no visit or call', () =>
  expect(
    ['https://app.test/', 'wss://a.app.test/ websocket', 'https://cdn.test/ script', 'https://cdn.test/ sub_frame'],
    [
      ...['main_frame', 'xmlhttprequest', 'websocket', 'ping'].map((type) => `https://cdn.test/ ${type}`),
      'https://notapp.test/',
      'https://app.test@cdn.test/',
      'https://cdn.test/https://app.test/',
    ],
  ));

test('a denied site gets no request of any type', async () => {
  brief({ policy: ['deny bank.test'] });
  await grant({ reach: 'all' });
  const types = Object.values(chrome.declarativeNetRequest.ResourceType);
  await expect(
    ['https://any.test/'],
    types.map((type) => `https://www.bank.test/ ${type}`),
  );
});

test("a rule's port holds whether or not the URL spells it", async () => {
  brief({ policy: ['deny bank.test:443', 'deny shop.test:8080'] });
  await grant({ reach: 'all' });
  await expect(
    ['http://bank.test/', 'https://bank.test:4430/', 'http://shop.test/a:8080/', 'http://shop.test:18080/'],
    [
      'https://bank.test/',
      'https://a:b@bank.test/',
      'http://bank.test:443/',
      'wss://bank.test/ websocket',
      'http://shop.test:8080/',
    ],
  );
});

test("loopback is closed in every spelling, but for the owner's forwards", async () => {
  brief({ owner: { forwards: [3000] } });
  await grant({ reach: 'all' });
  const hosts = ['localhost', 'a.localhost', '127.0.0.1', '0.0.0.0', '[::1]'];
  await expect(
    [...hosts.map((host) => `http://${host}:3000/`), 'http://127.example.test/'],
    [...hosts, '127.0.0.9', '[::]', '[::ffff:127.0.0.1]'].map((host) => `http://${host}:3001/ image`),
  );
});

test("a local owner reaches neither the broker nor another's forward", async () => {
  brief({ owner: { remote: false }, others: [{ id: 'other', forwards: [4000] }], ports: [9000] });
  await expect(
    ['http://localhost:3000/', 'http://127.0.0.9/'],
    ['http://localhost:4000/ image', 'http://app.test:9000/ image'],
  );
});

test("the person's tabs are untouched, and a shared one nearly so", async () => {
  brief({ policy: ['deny bank.test'], others: [{ id: 'other', forwards: [4000] }], ports: [9000] });
  lease('https://app.test/', { tab: 8, shared: true });
  await expect(
    ['https://bank.test/', 'http://localhost:3001/'],
    ['http://localhost:4000/', 'http://localhost:9000/'],
    8,
  );
  await expect(['https://bank.test/', 'http://localhost:9000/'], [], 9);
});

test("each owner's tabs have its own bounds", async () => {
  await grant({ sites: ['docs.test'] }, 'other');
  lease('about:blank', { tab: 8, owner: 'other' });
  await expect(['https://docs.test/'], ['https://app.test/'], 8);
  await expect(['https://app.test/'], ['https://docs.test/']);
});

test('a sign-in opens the web until it is answered, and never loopback', async () => {
  brief({ policy: ['deny sso.test'] });
  startHandoff(OWNER, TAB, { id: 'h', kind: 'login' });
  await expect(['https://sso.test/', 'https://any.test/'], ['http://localhost:3001/']);
  answerHandoff('h', true, '');
  await expect([], ['https://sso.test/', 'https://any.test/']);
});

test('a request to localhost passes only where the broker will judge it', async () => {
  brief({ policy: ['deny localhost:5432'], ports: [9000] });
  watchPausing(TAB);
  await expect([], ['http://localhost:3001/']);
  await setPausing(TAB, undefined, 'Fetch.enable', { judgesLocalhost: true });
  await expect(
    ['http://localhost:3001/', 'http://[::1]:3001/ xmlhttprequest'],
    [
      'ws://localhost:3001/ websocket',
      'http://127.0.0.9:3001/',
      'http://localhost:5432/',
      'http://localhost:9000/',
      'http://notlocalhost/',
    ],
  );
  await setPausing(TAB, undefined, 'Fetch.disable', {});
  await expect([], ['http://localhost:3001/']);
});

test('with no broker, nothing is blocked', async () => {
  await expect([], ['https://any.test/']);
  brief({ serial: 0 });
  await expect(['https://any.test/'], []);
});

test('rules that Chrome refuses are an error, and are tried again', async (t) => {
  await grant({ sites: ['new.test'] });
  const refusing = t.mock.method(chrome.declarativeNetRequest, 'updateSessionRules', () =>
    Promise.reject(new Error('full')),
  );
  mendFence();
  await assert.rejects(fenceStands(), /full/);
  refusing.mock.restore();
  await expect(['https://new.test/'], ['https://app.test/']);
});

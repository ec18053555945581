import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { revoke } from '../worker/access.js';
import { permits } from '../worker/bounds.js';
import { brief, grant, OWNER, reset } from './support/worker.js';

function expect(permitted, refused) {
  assert.deepEqual(
    [...permitted, ...refused].filter((url) => permits(OWNER, url)),
    permitted,
  );
}

beforeEach(reset);

test('a site needs the policy, the token and the grant', async () => {
  brief({
    policy: ['allow all.test', 'allow no-token.test', 'allow no-grant.test', 'deny hr.all.test'],
    owner: { sites: ['all.test', 'no-policy.test', 'no-grant.test'] },
  });
  await grant({ sites: ['all.test', 'no-policy.test', 'no-token.test'] });
  expect(
    ['https://all.test', 'blob:https://www.all.test/1'],
    [
      'https://hr.all.test',
      'https://no-policy.test',
      'https://no-token.test',
      'https://no-grant.test',
      'blob:https://no-grant.test/1',
    ],
  );
});

test("all sites leaves out this computer, but for a remote owner's forwards", async () => {
  brief({ owner: { forwards: [3000] } });
  await grant({ reach: 'all' });
  expect(
    ['https://any.test', 'http://127.0.0.1:3000'],
    ['http://localhost:3001', 'http://127.2', 'http://a.localhost'],
  );
});

test("a local owner has loopback, but for the broker's ports and others' forwards", async () => {
  brief({ owner: { remote: false }, others: [{ id: 'other', forwards: [4000] }], ports: [9000] });
  await grant({ reach: 'all' });
  expect(['http://localhost:3000'], ['http://[::1]:4000', 'http://localhost:9000', 'http://alias.test:9000']);
});

test('a dev server that moved is judged by its own port', async () => {
  const owner = { sites: ['localhost:3000'], forwards: [43000, 44000], moved: { 43000: 3000, 44000: 4000 } };
  brief({ owner });
  await grant();
  expect(['http://localhost:43000'], ['http://localhost:44000', 'http://localhost:3000']);
  brief({ owner, policy: ['deny localhost:3000'] });
  expect([], ['http://localhost:43000']);
});

test('a broken policy closes every site', async () => {
  brief({ policy_error: 'line 1', owner: { forwards: [3000] } });
  await grant({ reach: 'all' });
  expect([], ['https://any.test', 'http://localhost:3000']);
});

test('the very next question sees a change', async () => {
  await grant({ sites: ['app.test'] });
  expect(['https://app.test'], []);
  revoke(OWNER);
  expect([], ['https://app.test']);
});

test("a URL with no site is the broker's to judge, unless it claims to be on the web", () => {
  expect(['about:blank', 'data:text/html,a'], ['http://', 'https://a b/', 'blob:http://']);
});

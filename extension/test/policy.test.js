import './support/chrome.js';
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import {
  answerLoosening,
  loadPolicy,
  offerPolicy,
  pendingLoosening,
  policyFor,
  withdrawOffer,
} from '../worker/policy.js';
import { covered } from '../worker/sites.js';
import { brief, reset, rules } from './support/worker.js';

const HOSTS = ['app.test', 'www.app.test', 'bank.test', 'docs.test'];

function openTo(owner) {
  const { allowed, denied } = policyFor(owner);
  return HOSTS.filter((host) => covered(allowed, `${host}:443`) && !covered(denied, `${host}:443`));
}

beforeEach(reset);

test('a deny wins, and an owner needs both allow lists', () => {
  brief({
    policy: [
      'allow app.test',
      'allow docs.test',
      'deny www.app.test',
      'allow docs.test for ci',
      'allow bank.test for ci',
    ],
  });
  assert.deepEqual(openTo('dev'), ['app.test', 'docs.test']);
  assert.deepEqual(openTo('CI'), ['docs.test']);
});

test('a tighter policy holds at once, with no prompt', () => {
  brief({ policy: ['allow app.test', 'allow docs.test'] });
  offerPolicy(rules('allow app.test', 'deny www.app.test'), 2, false);
  assert.deepEqual(openTo('dev'), ['app.test']);
  assert.equal(pendingLoosening(), undefined);
});

test('a looser policy waits for the person, while its tighter part holds', () => {
  brief({ policy: ['deny bank.test'] });
  offerPolicy(rules('deny docs.test'), 2, false);
  assert.deepEqual(pendingLoosening(), { serial: 2, openings: [{ site: 'bank.test', owner: undefined }] });
  assert.deepEqual(openTo('dev'), ['app.test', 'www.app.test']);
  answerLoosening(2, true);
  assert.deepEqual(openTo('dev'), ['app.test', 'www.app.test', 'bank.test']);
});

test('a no stands, and the same offer does not ask again', () => {
  brief({ policy: ['deny bank.test'] });
  offerPolicy([], 2, false);
  answerLoosening(2, false);
  offerPolicy([], 2, false);
  answerLoosening(2, true);
  assert.equal(pendingLoosening(), undefined);
  assert.ok(!openTo('dev').includes('bank.test'));
});

test('a click answers neither a newer offer nor a withdrawn one', () => {
  brief({ policy: ['allow app.test'] });
  offerPolicy(rules('allow app.test', 'allow docs.test'), 2, false);
  offerPolicy([], 3, false);
  answerLoosening(2, true);
  assert.equal(pendingLoosening().serial, 3);
  withdrawOffer();
  answerLoosening(3, true);
  assert.deepEqual(openTo('dev'), ['app.test', 'www.app.test']);
});

test('the confirmed policy outlasts the worker', async () => {
  brief({ policy: ['allow docs.test'] });
  await loadPolicy();
  assert.deepEqual(openTo('dev'), ['docs.test']);
});

test('until a click, any change leaves open just what both policies do', () => {
  const lines = [
    'allow app.test',
    'allow www.app.test',
    'allow docs.test for ci',
    'deny app.test',
    'deny bank.test for ci',
    'deny *',
  ];
  const policies = Array.from({ length: 2 ** lines.length }, (_, bits) => lines.filter((_, at) => bits & (1 << at)));
  const open = () => ['dev', 'ci'].flatMap((owner) => openTo(owner).map((host) => `${owner} ${host}`));
  const alone = policies.map((policy) => {
    brief({ policy });
    return open();
  });
  for (const [from, policy] of policies.entries()) {
    for (const [to, next] of policies.entries()) {
      brief({ policy });
      offerPolicy(rules(...next), 2, false);
      assert.deepEqual(
        open(),
        alone[from].filter((each) => alone[to].includes(each)),
        `${policy} to ${next}`,
      );
      answerLoosening(2, true);
      assert.deepEqual(open(), alone[to], `${policy} to ${next}, confirmed`);
    }
  }
});

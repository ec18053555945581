import './support/chrome.js';
import assert from 'node:assert/strict';
import { before, beforeEach, test } from 'node:test';
import { allApprovals, answerApproval, askApproval, beginApproved, endApprovals } from '../worker/approvals.js';
import { checkDebuggerCommand, loadRules } from '../worker/guard.js';
import { levelOf } from '../worker/levels.js';
import { grant, lease, MINUTE, OWNER, passTime, reset, TAB } from './support/worker.js';

const CLICK = { id: 'a1', action: 'click "Pay"', site: 'app.test' };
const mouse = (type) => () => checkDebuggerCommand(OWNER, TAB, 'Input.dispatchMouseEvent', { type });
const states = () => allApprovals().map(({ state }) => state);
const REFUSED = { code: 'access_denied' };

before(loadRules);
beforeEach(async () => {
  endApprovals(() => true);
  await reset();
});

test('the closest pattern decides, and a grant with no level acts', () => {
  const levelled = { level: 'look', levels: { 'shop.test': 'ask', 'help.shop.test': 'act' } };
  const urls = ['https://www.shop.test', 'https://help.shop.test', 'https://bank.test', 'about:blank'];
  assert.deepEqual(
    urls.map((url) => levelOf(levelled, url)),
    ['ask', 'act', 'look', 'act'],
  );
  assert.equal(levelOf({ sites: ['bank.test'] }, 'https://bank.test'), 'act');
});

test('look only takes the wheel and no press, whatever the broker asks', async () => {
  await grant({ sites: ['app.test'], level: 'look' });
  lease();
  assert.doesNotThrow(mouse('mouseWheel'));
  askApproval(OWNER, TAB, CLICK);
  answerApproval(CLICK.id, true);
  beginApproved(TAB, CLICK.id);
  assert.throws(mouse('mousePressed'), REFUSED);
  assert.throws(() => checkDebuggerCommand(OWNER, TAB, 'Input.insertText', { text: 'a' }), REFUSED);
});

test('ask takes input only during an action that the person allowed', async () => {
  await grant({ sites: ['app.test'], levels: { 'app.test': 'ask' } });
  lease();
  askApproval(OWNER, TAB, CLICK);
  assert.throws(() => beginApproved(TAB, CLICK.id), REFUSED);
  answerApproval(CLICK.id, true);
  assert.throws(() => beginApproved(TAB, 'another'), REFUSED);
  assert.throws(mouse('mousePressed'), REFUSED);
  beginApproved(TAB, CLICK.id);
  assert.doesNotThrow(mouse('mousePressed'));
  askApproval(OWNER, TAB, CLICK);
  assert.deepEqual(states(), ['pending']);
  assert.throws(mouse('mousePressed'), REFUSED);
});

test('an answer waits two minutes for its call, and answers no other action', () => {
  for (const [allow, state] of [
    [true, 'allowed'],
    [false, 'denied'],
  ]) {
    askApproval(OWNER, TAB, CLICK);
    answerApproval(CLICK.id, allow);
    passTime(2 * MINUTE - 1);
    askApproval(OWNER, TAB, CLICK);
    assert.deepEqual(states(), [state]);
    passTime(1);
    askApproval(OWNER, TAB, CLICK);
    assert.deepEqual(states(), ['pending']);
  }
  askApproval(OWNER, TAB, { ...CLICK, id: 'a2' });
  answerApproval(CLICK.id, true);
  assert.deepEqual(states(), ['pending']);
});

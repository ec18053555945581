// Single actions that wait for the person, on sites where they chose to be asked before each.

import { announce } from './changes.js';
import { leaseOf } from './leases.js';
import { Refusal } from './refusal.js';

/** More than these would bury another owner's prompt. */
const MAX_PENDING_PER_OWNER = 5;
/** How long an answer waits for the call that it is for, which may have run out of time and be made again. */
const ANSWER_MS = 120_000;

/**
 * @typedef {object} Approval
 * @property {string} id The same for the same action on the same element.
 * @property {string} owner
 * @property {number} tab
 * @property {string} action Such as `click "Save"`.
 * @property {string} site
 * @property {'pending' | 'allowed' | 'denied' | 'running'} state
 * @property {number} [answered]
 */

/**
 * The latest of each tab.
 * @type {Map<number, Approval>}
 */
const approvals = new Map();

export function allApprovals() {
  return [...approvals.values()];
}

/**
 * Whether an action that the person allowed is under way.
 * @param {number} tab
 */
export function isApproved(tab) {
  return approvals.get(tab)?.state === 'running';
}

/**
 * @param {string} owner
 * @param {number} tab
 * @param {Pick<Approval, 'id' | 'action' | 'site'>} asked
 */
export function askApproval(owner, tab, { id, action, site }) {
  const { id: formerId, state, answered = Date.now() } = approvals.get(tab) ?? {};
  if (formerId === id && state !== 'running' && Date.now() - answered < ANSWER_MS) return;
  const waiting = allApprovals().filter((each) => each.owner === owner && each.state === 'pending' && each.tab !== tab);
  if (waiting.length >= MAX_PENDING_PER_OWNER) {
    throw new Refusal('rate_limited', `${MAX_PENDING_PER_OWNER} of this owner's actions already wait for the person`);
  }
  approvals.set(tab, { id, owner, tab, action, site, state: 'pending' });
  announce();
}

/**
 * @param {string} id Of the action that the person saw.
 * @param {boolean} allow
 */
export function answerApproval(id, allow) {
  const approval = allApprovals().find((each) => each.id === id && each.state === 'pending');
  if (!approval) return;
  Object.assign(approval, { state: allow ? 'allowed' : 'denied', answered: Date.now() });
  announce();
}

/**
 * Uses a yes up.
 * @param {number} tab
 * @param {string} id
 */
export function beginApproved(tab, id) {
  const approval = approvals.get(tab);
  if (approval?.id !== id || approval.state !== 'allowed') {
    throw new Refusal('access_denied', 'the person has not allowed this action', 'Call again to ask them.');
  }
  approval.state = 'running';
}

/** @param {(approval: Approval) => boolean} isOver */
export function endApprovals(isOver) {
  const over = allApprovals().filter(isOver);
  for (const { tab } of over) approvals.delete(tab);
  if (over.length) announce();
}

export function endOrphanedApprovals() {
  endApprovals(({ owner, tab }) => leaseOf(tab)?.owner !== owner);
}

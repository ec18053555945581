// Puts the worker's state together as a broker and a person would.

import './chrome.js';
import { mock } from 'node:test';
import { allow, loadAccess } from '../../worker/access.js';
import { keepBrokerState } from '../../worker/broker-state.js';
import { announce } from '../../worker/changes.js';
import { endHandoffs } from '../../worker/handoffs.js';
import { endPausing } from '../../worker/judged.js';
import { addLease, allLeases, dropLease } from '../../worker/leases.js';
import { loadPolicy, offerPolicy, withdrawOffer } from '../../worker/policy.js';
import { browser } from './chrome.js';

export const OWNER = 'dev';
export const TAB = 7;
export const MINUTE = 60_000;

let now = Date.UTC(2030, 0);
mock.method(Date, 'now', () => now);

export function passTime(milliseconds) {
  now += milliseconds;
}

/** Each line is as in a policy file: "deny bank.test for ci". */
export function rules(...lines) {
  return lines.map((line) => {
    const [effect, site, , owner] = line.split(' ');
    return { effect, site, owner };
  });
}

export function grant(terms = {}, owner = OWNER) {
  const least = { name: owner, own_tabs: true, remember: false, window: 0, reach: 'listed', sites: [], consents: [] };
  return allow(owner, { ...least, ...terms });
}

export function brief({ owner = {}, others = [], policy = [], ...told } = {}) {
  keepBrokerState({ serial: 1, owners: [{ id: OWNER, name: OWNER, ...owner }, ...others], ...told });
  withdrawOffer();
  offerPolicy(rules(...policy), 1, true);
  announce();
}

export function lease(url = 'https://app.test/', more = {}) {
  addLease({ tab: TAB, owner: OWNER, url, shared: false, ...more });
}

/** A new profile, whose broker knows one remote owner. */
export async function reset() {
  passTime(60 * MINUTE);
  endHandoffs(() => true);
  await endPausing(TAB);
  for (const { tab } of allLeases()) dropLease(tab);
  // What the last test left to be stored must not arrive afterwards.
  await new Promise(setImmediate);
  browser.session.clear();
  browser.database.clear();
  Object.assign(browser, { opened: [], focusedWindow: { id: 1 }, answerCommand: async () => ({}) });
  await Promise.all([loadAccess(), loadPolicy()]);
  brief();
}

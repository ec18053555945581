// Which tab belongs to which owner. A tab with no lease is the person's, and no command reaches it.

import { announce } from './changes.js';
import { send } from './connection.js';
import { sendEvent } from './events.js';
import { readForRun, writeForRun } from './store.js';

/**
 * @typedef {object} Lease
 * @property {number} tab
 * @property {string} owner
 * @property {string} url The main frame's committed URL.
 * @property {boolean} shared The person lent this tab; the owner did not open it.
 * @property {number} [opener]
 * @property {boolean} [aside] The broker opened it for a step of its own.
 * @property {string} [site] The site that was lent with a shared tab.
 * @property {number} [window] The shared window that the tab is lent with.
 * @property {boolean} [followed] It was lent by coming to the front of that window.
 */

/** @type {Map<number, Lease>} */
const leases = new Map();

export async function loadLeases() {
  const open = new Map((await chrome.tabs.query({})).map((tab) => [tab.id, tab]));
  for (const lease of /** @type {Lease[]} */ ((await readForRun('leases')) ?? [])) {
    const tab = open.get(lease.tab);
    if (tab) leases.set(lease.tab, { ...lease, url: tab.url || 'about:blank' });
  }
}

export function allLeases() {
  return [...leases.values()];
}

/** @param {number} tab */
export function leaseOf(tab) {
  return leases.get(tab);
}

/** @param {Lease} lease */
export function addLease(lease) {
  leases.set(lease.tab, lease);
  writeForRun('leases', allLeases());
  send({ method: 'tabs.leased', params: lease });
  announce();
}

/**
 * @param {number} tab
 * @param {boolean} [isTakenBack] The person took it, which its agent is told.
 */
export function dropLease(tab, isTakenBack = false) {
  if (!leases.delete(tab)) return;
  writeForRun('leases', allLeases());
  sendEvent({ method: 'tabs.released', tab, params: { taken_back: isTakenBack } });
  announce();
}

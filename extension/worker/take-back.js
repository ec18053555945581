// The person takes a tab from its agent: with a control, or by typing an address into it.

import { noteTakeBack } from './access.js';
import { readHistory } from './debugger.js';
import { fenceStands } from './fence.js';
import { signsIn } from './handoffs.js';
import { allLeases, leaseOf } from './leases.js';
import { giveBack } from './tabs.js';

/** How Chrome says that a page came from the address bar or a bookmark. relay.js lets no agent's navigation say so. */
const PERSONS_WAYS = ['typed', 'address_bar', 'generated', 'keyword', 'keyword_generated', 'auto_bookmark'];

/** @param {number} tab */
export async function takeBack(tab) {
  const lease = leaseOf(tab);
  if (!lease) return;
  const isLast = !allLeases().some((other) => other !== lease && other.owner === lease.owner && other.shared);
  if (lease.shared && isLast) noteTakeBack(lease.owner);
  await giveBack(lease, true);
}

/**
 * A shared tab goes where the person likes anyway, and a sign-in may need a link from their mail.
 * @param {number} tab
 */
function isAgents(tab) {
  return leaseOf(tab)?.shared === false && !signsIn(tab);
}

/** @param {{tabId: number, transitionType: string, transitionQualifiers: string[]}} navigation */
export async function takeIfTyped({ tabId, transitionType, transitionQualifiers }) {
  const isTyped = transitionQualifiers.includes('from_address_bar') || transitionType === 'auto_bookmark';
  const isRepeat = transitionType === 'reload' || transitionQualifiers.includes('forward_back');
  if (isTyped && !isRepeat && isAgents(tabId)) await takeBack(tabId);
}

/**
 * Only the tab's history says how a blocked page was asked for.
 * @param {number} tab
 */
export async function takeIfTypedAndBlocked(tab) {
  if (!isAgents(tab) || !(await chrome.tabs.get(tab)).active) return;
  const { currentIndex, entries } = await readHistory(tab);
  if (!PERSONS_WAYS.includes(entries[currentIndex]?.transitionType) || !isAgents(tab)) return;
  await takeBack(tab);
  await fenceStands();
  await chrome.tabs.reload(tab);
}

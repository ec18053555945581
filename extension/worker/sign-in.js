// A login handoff's trip through other sites: it loads the page that was blocked, and notices the way back.

import { withdrawSite } from './access.js';
import { permits } from './bounds.js';
import { announce } from './changes.js';
import { fenceStands } from './fence.js';
import { finishSignIn, signInOf } from './handoffs.js';
import { allLeases, leaseOf } from './leases.js';
import { patternFor } from './sites.js';

/** An app's callback page may send the person on, to itself or back to the identity provider. */
const SETTLE_MS = 1000;

/**
 * The URL that Chrome's rules stopped, of each tab that shows their error page.
 * @type {Map<number, string>}
 */
const blocked = new Map();
/** @type {Map<number, ReturnType<typeof setTimeout>>} */
const timers = new Map();

/** @param {import('./handoffs.js').Handoff} handoff */
function tabsOf(handoff) {
  return allLeases().filter(({ tab }) => signInOf(tab) === handoff);
}

/** @param {import('./handoffs.js').Handoff} handoff */
function awayTabs(handoff) {
  return tabsOf(handoff).filter(({ owner, tab, url }) => !permits(owner, blocked.get(tab) ?? url));
}

/** @param {number} tab Its handoff has just begun. */
export async function beginSignIn(tab) {
  const handoff = signInOf(tab);
  if (!handoff) return;
  const away = awayTabs(handoff);
  handoff.hasLeft = away.length > 0;
  handoff.popup = away.find((lease) => lease.tab !== tab)?.tab;
  announce();
  await fenceStands();
  for (const lease of tabsOf(handoff)) {
    const url = blocked.get(lease.tab);
    if (!url) continue;
    // The agent met the site only on its way to this, and does not need it.
    withdrawSite(handoff.owner, patternFor(url) ?? '');
    await chrome.tabs.reload(lease.tab).catch(() => {});
  }
}

/** @param {import('./handoffs.js').Handoff | undefined} handoff */
function review(handoff) {
  if (!handoff) return;
  const { tab, id } = handoff;
  clearTimeout(timers.get(tab));
  timers.delete(tab);
  if (!leaseOf(handoff.popup ?? -1)) handoff.popup = undefined;
  if (awayTabs(handoff).length) handoff.hasLeft = true;
  else if (handoff.hasLeft) {
    const finish = () => timers.delete(tab) && !awayTabs(handoff).length && finishSignIn(id);
    timers.set(tab, setTimeout(finish, SETTLE_MS));
  }
}

/**
 * @param {number} tab
 * @param {string} [blockedUrl]
 */
export function noteArrival(tab, blockedUrl) {
  if (blockedUrl && leaseOf(tab)) blocked.set(tab, blockedUrl);
  else blocked.delete(tab);
  review(signInOf(tab));
}

/**
 * @param {number} tab Has closed, and has no lease any more.
 * @param {number} [opener]
 */
export function noteClosing(tab, opener = -1) {
  blocked.delete(tab);
  review(signInOf(opener));
}

// Lending the person's own tabs: one tab, or whichever is in front in one window.

import {
  allGrants,
  allow,
  allRequests,
  grantOf,
  isGranted,
  isThrowaway,
  narrow,
  revoke,
  standsAlone,
} from './access.js';
import { ownerOf } from './broker-state.js';
import { isCover } from './cover.js';
import { sendEvent } from './events.js';
import { isWebUrl } from './guard.js';
import { addLease, allLeases, leaseOf } from './leases.js';
import { Refusal } from './refusal.js';
import { patternFor } from './sites.js';
import { giveBack } from './tabs.js';

/** @param {number} windowId */
function ownerOfWindow(windowId) {
  return allGrants().find(([, grant]) => grant.window === windowId)?.[0];
}

/**
 * Sets a grant, and shares the tab that the person was looking at, or its window.
 * @param {string} owner
 * @param {Omit<import('./access.js').Grant, 'name' | 'window'>} terms
 * @param {{place: string, tab: number, url: string}} [loan]
 * @param {import('./access.js').AccessRequest} [unanswered]
 */
export async function grant(owner, terms, loan, unanswered) {
  const tab = loan && (await chrome.tabs.get(loan.tab));
  const granted = { ...terms, name: ownerOf(owner).name, window: grantOf(owner)?.window ?? 0 };
  if (!loan || !tab) return allow(owner, granted);

  const url = tab.url || 'about:blank';
  const holder = leaseOf(loan.tab)?.owner ?? owner;
  if (holder !== owner) throw new Refusal('access_denied', `This tab is already ${ownerOf(holder).name}’s.`);
  if (tab.incognito) throw new Refusal('access_denied', 'Incognito tabs are not shared.');
  if (patternFor(url) !== patternFor(loan.url))
    throw new Refusal('access_denied', 'The tab has just moved to another site.');
  const lease = { ...leaseOf(loan.tab), tab: loan.tab, owner, url, shared: leaseOf(loan.tab)?.shared ?? true };
  if (loan.place === 'tab') {
    if (!isWebUrl(url)) throw new Refusal('page_restricted', 'Only a web page can be shared.');
    return allow(owner, granted, () => addLease({ ...lease, site: patternFor(url), window: undefined }), unanswered);
  }
  const windowHolder = ownerOfWindow(tab.windowId) ?? owner;
  if (windowHolder !== owner)
    throw new Refusal('access_denied', `This window is already shared with ${ownerOf(windowHolder).name}.`);
  return allow(owner, { ...granted, window: tab.windowId }, () => {
    if (!leaseOf(loan.tab)) addLease({ ...lease, window: tab.windowId });
  });
}

/**
 * Shares one tab and its site, and gives nothing else.
 * @param {string} owner
 * @param {{tab: number, url: string}} seen
 */
export function shareTab(owner, seen) {
  const terms = grantOf(owner) ?? { own_tabs: false, remember: false, reach: 'dev_servers', sites: [], consents: [] };
  const { place, sites = [], consents = [], ports = [], ...words } = new Map(allRequests()).get(owner) ?? {};
  const rest = { ...words, place: place === 'tab' ? undefined : place, sites, consents, ports };
  const hasRest = rest.place || sites.length + consents.length + ports.length > 0;
  return grant(owner, terms, { ...seen, place: 'tab' }, hasRest ? rest : undefined);
}

/**
 * Lends a tab that came to the front of a shared window, and has its owner's calls follow it.
 * @param {number} tabId
 * @param {number} windowId
 */
export async function follow(tabId, windowId) {
  if (!ownerOfWindow(windowId) || isCover(tabId)) return;
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  const owner = ownerOfWindow(windowId);
  if (!tab?.active || !owner) return;
  // What another owner's page has just opened is about to become that owner's.
  const holder = (leaseOf(tabId) ?? (tab.url ? undefined : leaseOf(tab.openerTabId ?? -1)))?.owner ?? owner;
  if (holder !== owner) return;
  if (!leaseOf(tabId)) {
    addLease({ tab: tabId, owner, url: tab.url || 'about:blank', shared: true, window: windowId, followed: true });
  }
  if (leaseOf(tabId)?.shared) sendEvent({ method: 'tabs.followed', tab: tabId });
}

/** @param {number} windowId */
export function unshareWindow(windowId) {
  const owner = ownerOfWindow(windowId);
  if (owner) narrow(owner, { window: 0 });
}

/** Takes back each tab that its grant no longer covers, and ends each grant that covers nothing. */
export function settleLoans() {
  for (const lease of allLeases()) {
    const hasLostWindow = lease.window !== undefined && grantOf(lease.owner)?.window !== lease.window;
    if (leaseOf(lease.tab) && (!isGranted(lease.owner) || hasLostWindow)) giveBack(lease, hasLostWindow);
  }
  if (isThrowaway()) return;
  for (const [owner, each] of allGrants()) {
    const hasLoan = allLeases().some((lease) => lease.owner === owner && lease.shared);
    if (grantOf(owner) && !standsAlone(each) && !each.window && !hasLoan) revoke(owner);
  }
}

// Follows leased tabs through Chrome's own events: closing, navigating, being replaced, opening others.

import { sendEvent } from './events.js';
import { isDriven, noteFrameOfTab } from './guard.js';
import { noteNewDocument, notePicks, paint, pendingIn, signsIn } from './handoffs.js';
import { addLease, dropLease, leaseOf } from './leases.js';
import { undoActivation } from './popups.js';
import { follow, unshareWindow } from './sharing.js';
import { noteArrival, noteClosing } from './sign-in.js';
import { giveBack } from './tabs.js';
import { takeIfTyped, takeIfTypedAndBlocked } from './take-back.js';

/** @param {Promise<unknown>} loaded Resolves once the leases are read; an event may wake the worker before that. */
export function watchTabs(loaded) {
  chrome.tabs.onActivated.addListener(({ windowId, tabId }) => void loaded.then(() => follow(tabId, windowId)));
  chrome.windows.onRemoved.addListener((windowId) => void loaded.then(() => unshareWindow(windowId)));
  chrome.tabs.onDetached.addListener(async (tab) => {
    await loaded;
    const lease = leaseOf(tab);
    if (lease?.window !== undefined) await giveBack(lease, true);
  });
  chrome.debugger.onEvent.addListener(noteFrameOfTab);
  chrome.runtime.onMessage.addListener((message, sender) => void loaded.then(() => notePicks(message, sender)));
  // A page may throw the banner away as it builds itself.
  chrome.webNavigation.onCompleted.addListener(({ tabId, frameId }) => pendingIn(tabId) && paint(tabId, frameId));

  chrome.tabs.onRemoved.addListener(async (tab) => {
    await loaded;
    const opener = leaseOf(tab)?.opener;
    dropLease(tab);
    noteClosing(tab, opener);
  });

  chrome.tabs.onReplaced.addListener(async (added, removed) => {
    await loaded;
    const lease = leaseOf(removed);
    if (!lease) return;
    sendEvent({ method: 'tabs.replaced', tab: removed, params: { tab: added } });
    addLease({ ...lease, tab: added });
    dropLease(removed);
  });

  chrome.webNavigation.onCommitted.addListener(async (navigation) => {
    const { tabId, frameId, url } = navigation;
    await loaded;
    noteNewDocument(tabId, frameId);
    const lease = frameId === 0 ? leaseOf(tabId) : undefined;
    if (!lease) return;
    lease.url = url;
    sendEvent({ method: 'tabs.navigated', tab: tabId, params: { url } });
    noteArrival(tabId);
    await takeIfTyped(navigation);
  });

  chrome.webNavigation.onErrorOccurred.addListener(async ({ tabId, frameId, url, error }) => {
    await loaded;
    if (frameId !== 0 || error !== 'net::ERR_BLOCKED_BY_CLIENT') return;
    noteArrival(tabId, url);
    // The tab may close meanwhile.
    await takeIfTypedAndBlocked(tabId).catch(() => {});
  });

  // openerTabId is empty for popup windows; this event names the opener of both kinds.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId }) => {
    await loaded;
    const opener = leaseOf(sourceTabId);
    // A link that the person opens from a shared tab is theirs.
    if (!opener || (opener.shared && (!isDriven(opener) || signsIn(sourceTabId)))) return;
    if (leaseOf(tabId)?.followed && leaseOf(tabId)?.owner !== opener.owner) dropLease(tabId);
    if (leaseOf(tabId)) return;
    const { owner, window } = opener;
    addLease({ tab: tabId, owner, url: 'about:blank', shared: window !== undefined, window, opener: sourceTabId });
    await undoActivation(sourceTabId, tabId);
  });
}

// Opening, listing and giving back an owner's tabs.

import { detach, releasePages } from './debugger.js';
import { addLease, allLeases, dropLease } from './leases.js';
import { brieflyAwait } from './patience.js';

/** Grouping is serialized, or two tabs opened at once would each start a group. */
let grouping = Promise.resolve();

/**
 * @param {string} owner
 * @param {string} ownerName
 * @param {number} tabId
 * @param {number} windowId
 */
export function joinOwnersGroup(owner, ownerName, tabId, windowId) {
  grouping = grouping
    .then(async () => {
      const own = new Set(allLeases().flatMap((lease) => (lease.owner === owner && !lease.shared ? [lease.tab] : [])));
      for (const group of await chrome.tabGroups.query({ windowId })) {
        const members = group.title === ownerName ? await chrome.tabs.query({ groupId: group.id }) : [];
        if (members.some((member) => own.has(member.id ?? -1))) {
          await chrome.tabs.group({ tabIds: tabId, groupId: group.id });
          return;
        }
      }
      const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
      await chrome.tabGroups.update(groupId, { title: ownerName, color: 'cyan' });
    })
    // Some browsers have no groups, and a tab may close first. Either way the tab still works.
    .catch(() => {});
  return brieflyAwait(grouping);
}

/**
 * Opens a blank tab in the background, so that the broker is attached before anything loads.
 * @param {string} owner
 * @param {object} options
 * @param {string} options.owner_name
 * @param {boolean} [options.aside]
 * @param {{left?: number, top?: number, width?: number, height?: number}} [options.window]
 */
export async function openTab(owner, options) {
  const url = 'about:blank';
  const host = options.window
    ? undefined
    : await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => {});
  const tab =
    host && !host.incognito
      ? await chrome.tabs.create({ url, active: false, windowId: host.id })
      : (await chrome.windows.create({ ...options.window, url, focused: false }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Error('Chrome opened no tab');
  addLease({ tab: tab.id, owner, url, shared: false, aside: options.aside === true });
  // A size on Chrome's command line overrides that of a new window.
  if (options.window) await chrome.windows.update(tab.windowId, options.window);
  chrome.tabs.update(tab.id, { autoDiscardable: false }).catch(() => {});
  await joinOwnersGroup(owner, options.owner_name, tab.id, tab.windowId);
  return { tab: tab.id };
}

/** @param {string} owner */
export async function listTabs(owner) {
  const own = new Set(allLeases().flatMap((lease) => (lease.owner === owner ? [lease.tab] : [])));
  return (await chrome.tabs.query({}))
    .filter((tab) => own.has(tab.id ?? -1))
    .map((tab) => ({
      tab: tab.id,
      window: tab.windowId,
      index: tab.index,
      url: tab.url || tab.pendingUrl || '',
      title: tab.title ?? '',
      active: tab.active,
      muted: tab.mutedInfo?.muted ?? false,
      discarded: tab.discarded,
    }));
}

/**
 * Ends a lease and leaves the tab open, as the person's.
 * @param {import('./leases.js').Lease} lease
 * @param {boolean} [isTakenBack]
 */
export async function giveBack({ tab, shared }, isTakenBack) {
  dropLease(tab, isTakenBack);
  releasePages(tab);
  await detach(tab);
  if (shared) return;
  await brieflyAwait(
    Promise.allSettled([chrome.tabs.ungroup(tab), chrome.tabs.update(tab, { autoDiscardable: true })]),
  );
}

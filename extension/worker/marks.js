// Marks each shared tab with a group of its own in the tab strip, and the icon while an agent's tab is in front.
// Nothing goes into the page, so no reading or picture can hold a mark, and no page can fake one.

import { markLent } from './badge.js';
import { ownerOf } from './broker-state.js';
import { onChange } from './changes.js';
import { onFrontChange } from './front.js';
import { allLeases, leaseOf } from './leases.js';
import { readForRun, writeForRun } from './store.js';

const NO_GROUP = -1;

/**
 * The group that was made for each shared tab.
 * @type {Map<number, number> | undefined}
 */
let marks;
let marking = Promise.resolve();

/**
 * A group would unpin a tab, or take it out of one of the person's own.
 * @param {import('./leases.js').Lease} lease
 */
async function mark({ tab, owner }) {
  const { pinned, groupId, windowId } = await chrome.tabs.get(tab);
  if (pinned || groupId !== NO_GROUP) return NO_GROUP;
  const group = await chrome.tabs.group({ tabIds: tab, createProperties: { windowId } });
  await chrome.tabGroups.update(group, { title: `Shared with ${ownerOf(owner).name}`, color: 'orange' });
  return group;
}

/**
 * Tabs that the person opened from the shared one have joined its group.
 * @param {number} groupId
 */
async function unmark(groupId) {
  const members = groupId === NO_GROUP ? [] : await chrome.tabs.query({ groupId });
  for (const { id = -1 } of members) await chrome.tabs.ungroup(id);
}

/** Some browsers have no groups, and a tab may close at any point. */
async function update() {
  marks ??= new Map(await readForRun('marks'));
  const [known, shared] = [marks, allLeases().filter((lease) => lease.shared)];
  const over = [...known].filter(([tab]) => !shared.some((lease) => lease.tab === tab));
  const fresh = shared.filter(({ tab, owner }) => !known.has(tab) && ownerOf(owner).name);
  for (const [tab, group] of over) {
    known.delete(tab);
    await unmark(group).catch(() => {});
  }
  for (const lease of fresh) known.set(lease.tab, await mark(lease).catch(() => NO_GROUP));
  if (over.length || fresh.length) await writeForRun('marks', [...known]);
}

/** @param {chrome.tabs.Tab} tab */
function keepOthersOut({ id = -1, groupId }) {
  const isIntruder = groupId !== NO_GROUP && [...(marks ?? [])].some(([tab, group]) => group === groupId && tab !== id);
  if (isIntruder) chrome.tabs.ungroup(id).catch(() => {});
}

async function markIcon() {
  const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  const lease = leaseOf(front?.id ?? -1);
  markLent(lease ? ownerOf(lease.owner).name : '');
}

export function watchMarks() {
  onChange(() => {
    marking = marking.then(update, update);
    markIcon();
  });
  onFrontChange(markIcon);
  chrome.tabs.onCreated.addListener(keepOthersOut);
  chrome.tabs.onUpdated.addListener((_, change, tab) => change.groupId !== undefined && keepOthersOut(tab));
}

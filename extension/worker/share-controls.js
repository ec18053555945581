// Sharing the tab in front, and stopping that, from outside the panels: the page's context menu and a shortcut.

import { allRequests, grantOf, isThrowaway } from './access.js';
import { brokerState, ownerOf } from './broker-state.js';
import { onChange } from './changes.js';
import { onFrontChange } from './front.js';
import { leaseOf } from './leases.js';
import { shareTab } from './sharing.js';
import { takeBack } from './take-back.js';

const STOP = 'stop';
const SHARE = 'share ';

let drawn = '';
let drawing = Promise.resolve();

/** Those that a tab is likely to be meant for: who asks for one, or else who is allowed, or else who is there. */
export function shareCandidates() {
  if (isThrowaway()) return [];
  const present = brokerState().owners.filter(({ from }) => from.length > 0);
  const asking = present.filter(({ id }) =>
    allRequests().some(([owner, { place }]) => owner === id && place === 'tab'),
  );
  const allowed = present.filter(({ id }) => grantOf(id));
  const remote = present.filter((owner) => owner.remote);
  return ([asking, allowed, remote].find((some) => some.length > 0) ?? present).map(({ id, name }) => ({ id, name }));
}

async function drawMenu() {
  const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  const holder = leaseOf(front?.id ?? -1)?.owner;
  const items = holder
    ? [{ id: STOP, title: `Stop: take this tab back from ${ownerOf(holder).name}` }]
    : shareCandidates().map(({ id, name }) => ({ id: SHARE + id, title: `Share this tab with ${name}` }));
  if (drawn === JSON.stringify(items)) return;
  drawn = JSON.stringify(items);
  await chrome.contextMenus.removeAll();
  const documentUrlPatterns = ['http://*/*', 'https://*/*'];
  for (const item of items) {
    const contexts = /** @type {['page']} */ (/** @type {unknown} */ (['page', 'frame', 'selection', 'link', 'image']));
    chrome.contextMenus.create({ ...item, contexts, documentUrlPatterns });
  }
}

/**
 * @param {string} owner
 * @param {chrome.tabs.Tab} tab
 */
function share(owner, { id = -1, url = '' }) {
  return shareTab(owner, { tab: id, url }).catch((/** @type {Error} */ error) => explain(error.message));
}

/** @param {string} message */
function explain(message) {
  const iconUrl = chrome.runtime.getURL('ui/icons/128.png');
  return chrome.notifications.create({ type: 'basic', iconUrl, title: 'The tab is not shared', message });
}

/** @param {chrome.tabs.Tab} tab */
function toggle(tab) {
  if (leaseOf(tab.id ?? -1)) return takeBack(tab.id ?? -1);
  const candidates = shareCandidates();
  if (candidates.length === 1) return share(candidates[0].id, tab);
  if (!candidates.length) return explain('No agent is connected.');
  return chrome.action
    .openPopup()
    .catch(() => explain('Several agents are connected. Right-click the page to choose.'));
}

/** @param {Promise<unknown>} loaded */
export function watchShareControls(loaded) {
  const redraw = () => {
    if (!isThrowaway()) drawing = drawing.then(drawMenu, drawMenu);
  };
  onChange(redraw);
  onFrontChange(() => loaded.then(redraw));
  chrome.contextMenus.onClicked.addListener(async ({ menuItemId }, tab) => {
    await loaded;
    if (tab) await (menuItemId === STOP ? takeBack(tab.id ?? -1) : share(`${menuItemId}`.slice(SHARE.length), tab));
  });
  chrome.commands.onCommand.addListener(async (_, tab) => {
    await loaded;
    if (tab) await toggle(tab);
  });
}

// Downloads that Chrome itself begins in a leased tab. The broker makes its own copy, and then has
// Chrome's removed. No other download of the person's is ever reported or touched.

import { sendEvent } from './events.js';
import { checkTab } from './guard.js';
import { leaseOf } from './leases.js';

const MAX_REMEMBERED = 50;
/** How long after its URL was asked for a download may start and still count as that one. */
const START_WINDOW_MS = 60000;
/** Chrome dates a download from its request, which can be a moment before the event that tells of it. */
const CLOCK_SLACK_MS = 2000;

/** @type {{url: string, tab: number, at: number, isNewTab: boolean, id?: number, discard?: boolean}[]} */
const asked = [];

/**
 * @param {number} tab
 * @param {string} url
 * @param {boolean} isNewTab
 */
function remember(tab, url, isNewTab) {
  if (leaseOf(tab)) asked.push({ url, tab, at: Date.now(), isNewTab });
  if (asked.length > MAX_REMEMBERED) asked.shift();
}

/**
 * @param {chrome.downloads.DownloadItem} item
 * @param {(typeof asked)[number]} request
 */
function answers(item, request) {
  const after = Date.parse(item.startTime) - request.at;
  return [item.url, item.finalUrl].includes(request.url) && after > -CLOCK_SLACK_MS && after < START_WINDOW_MS;
}

/** @param {number} id */
async function remove(id) {
  await chrome.downloads.cancel(id).catch(() => {});
  await chrome.downloads.removeFile(id).catch(() => {});
  await chrome.downloads.erase({ id });
}

export function watchDownloads() {
  chrome.debugger.onEvent.addListener(({ tabId = -1 }, method, /** @type {any} */ params) => {
    if (method !== 'Page.downloadWillBegin') return;
    remember(tabId, params.url, false);
  });
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, url }) =>
    remember(sourceTabId, url, true),
  );
  chrome.downloads.onCreated.addListener((item) => {
    const request = asked.find((each) => each.id === undefined && answers(item, each));
    if (!request) return;
    request.id = item.id;
    if (request.discard) remove(item.id);
    else if (request.isNewTab) sendEvent({ method: 'downloads.began', tab: request.tab, params: { url: request.url } });
  });
}

/** @param {import('./commands.js').Command} command */
export async function discardDownload({ owner, tab, params }) {
  checkTab(owner, tab);
  const request = asked.find((each) => each.tab === tab && each.url === params.url && !each.discard);
  if (!request) return;
  request.discard = true;
  const taken = new Set(asked.map((each) => each.id));
  const recent = await chrome.downloads.search({ startedAfter: new Date(request.at - CLOCK_SLACK_MS).toISOString() });
  request.id ??= recent.find((item) => !taken.has(item.id) && answers(item, request))?.id;
  if (request.id !== undefined) await remove(request.id);
}

// chrome.debugger: attaching, and passing on the events of leased tabs.

import { setPaused } from './access.js';
import { stripForeignCookies } from './cookies.js';
import { keepsEventsWhole, sendEvent } from './events.js';
import { forgetFloods, isChoking, noteLine } from './floods.js';
import { isWebUrl } from './guard.js';
import { endPausing, noteSession, watchPausing } from './judged.js';
import { leaseOf } from './leases.js';
import { checkDebuggerAllowed } from './managed.js';
import { hookTab, takePopupEvent, unhookTab } from './popups.js';
import { Refusal } from './refusal.js';

const PROTOCOL = '1.3';

/** @type {Set<number>} */
const attached = new Set();

export function watchDebugger() {
  chrome.debugger.onEvent.addListener((source, method, /** @type {any} */ params) => {
    const tab = source.tabId ?? -1;
    const lease = leaseOf(tab);
    if (!lease || !attached.has(tab)) return;
    if (method === 'Page.frameNavigated' && !source.sessionId && !params.frame.parentId) {
      lease.url = params.frame.unreachableUrl ?? params.frame.url;
      if (!isWebUrl(lease.url)) return void detach(tab);
    }
    // A document that came since has no part in it.
    if (method === 'Page.frameNavigated' || method === 'Target.attachedToTarget') injecting.delete(tab);
    if (!source.sessionId && takePopupEvent(tab, method, params)) return;
    noteSession(tab, method, params);
    const isLine = method === 'Runtime.consoleAPICalled';
    if (isLine && !keepsEventsWhole(tab)) noteLine(source, params);
    const hasNeighbours = () => [...attached].some((other) => leaseOf(other)?.owner !== lease.owner);
    const chokes = isLine && isChoking(tab, params, hasNeighbours);
    stripForeignCookies(lease.url, method, params);
    if (!sendEvent({ method, tab, session: source.sessionId, params }, chokes)) detach(tab);
  });
  chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
    if (reason === 'canceled_by_user') setPaused(true, true);
    unhookTab(tabId);
    forgetFloods(tabId);
    endPausing(tabId);
    if (attached.delete(tabId)) sendEvent({ method: 'debugger.detached', tab: tabId });
  });
}

/** @param {number} tab */
export async function attach(tab) {
  const { discarded } = await chrome.tabs.get(tab);
  if (discarded) throw new Refusal('tab_unresponsive', 'Chrome discarded the tab to save memory');
  await endPausing(tab);
  // A worker that Chrome stopped may have left the debugger attached, with domains still enabled.
  await chrome.debugger.detach({ tabId: tab }).catch(() => {});
  try {
    await chrome.debugger.attach({ tabId: tab }, PROTOCOL);
  } catch (error) {
    throw await explainRefusal(tab, /** @type {Error} */ (error));
  }
  attached.add(tab);
  watchPausing(tab);
  hookTab(tab);
}

/**
 * @param {number} tabId
 * @returns {Promise<{currentIndex: number, entries: {transitionType: string}[]}>}
 */
export async function readHistory(tabId) {
  const isBrief = !attached.has(tabId);
  if (isBrief) await chrome.debugger.attach({ tabId }, PROTOCOL);
  try {
    return /** @type {any} */ (await chrome.debugger.sendCommand({ tabId }, 'Page.getNavigationHistory'));
  } finally {
    if (isBrief && !attached.has(tabId)) await chrome.debugger.detach({ tabId }).catch(() => {});
  }
}

/**
 * Chrome refuses a whole tab while any of its frames is another extension's, and names no frame.
 * @param {number} tabId
 * @param {Error} error
 */
async function explainRefusal(tabId, error) {
  await checkDebuggerAllowed();
  const [found] = await chrome.scripting
    .executeScript({ target: { tabId }, injectImmediately: true, func: () => true })
    .catch(() => []);
  if (!found?.result) return new Refusal('page_restricted', `Chrome refuses this page: ${error.message}`);
  return new Refusal('foreign_frame', `another extension has put a frame into this page (${error.message})`);
}

/** @param {number} tab */
export async function detach(tab) {
  if (!attached.delete(tab)) return;
  unhookTab(tab);
  forgetFloods(tab);
  // Detaching lets go of what is paused, so the rules close first.
  const closing = endPausing(tab);
  if (closing) await closing.catch(() => {});
  sendEvent({ method: 'debugger.detached', tab });
  await chrome.debugger.detach({ tabId: tab }).catch(() => {});
}

export async function detachAll() {
  await Promise.all([...attached].map(detach));
}

/**
 * The frames of one reading all ask at once, and one injection serves them all.
 * @type {Map<number, Promise<unknown>>}
 */
const injecting = new Map();

/**
 * Makes the extension's isolated world exist in a tab's frames. The broker then evaluates the page
 * library there, since only that world can see into closed shadow roots.
 * @param {number} tabId
 * @param {boolean} allFrames
 */
export async function createWorlds(tabId, allFrames) {
  const injection =
    (allFrames && injecting.get(tabId)) ||
    chrome.scripting.executeScript({ target: { tabId, allFrames }, injectImmediately: true, func: () => {} });
  if (allFrames && !injecting.has(tabId)) {
    injecting.set(tabId, injection);
  }
  await injection.finally(() => injecting.get(tabId) === injection && injecting.delete(tabId));
}

/**
 * Undoes what the page library changed, once the broker may no longer do so.
 * @param {number} tabId
 */
export function releasePages(tabId) {
  const func = () => {
    if (Object.hasOwn(globalThis, 'tabwire')) tabwire.release();
  };
  chrome.scripting.executeScript({ target: { tabId, allFrames: true }, injectImmediately: true, func }).catch(() => {});
}

// Which tabs an agent has just acted in. Only those can open a tab, whose first request leaves before
// anything can name it. So for that time the fence holds each tab that it does not know yet.

import { permits } from './bounds.js';
import { mendFence } from './fence.js';
import { leaseOf } from './leases.js';
import { noteInput } from './popups.js';
import { EVERY_SITE } from './sites.js';

/** Chrome lets a page use a click or a key for five seconds. */
const GESTURE_MS = 6000;

/**
 * The host of each of a tab's documents, by its session and context.
 * @type {WeakMap<import('./leases.js').Lease, Map<string, string>>}
 */
const documents = new WeakMap();
/** @type {Map<number, {hosts: string[], timer: ReturnType<typeof setTimeout>}>} */
const gestures = new Map();
/**
 * Tabs that appeared during a gesture, until their first load ends.
 * @type {Set<number>}
 */
const newTabs = new Set();

/**
 * A sandboxed document's requests name no origin, so they could be anyone's.
 * @param {string} origin
 */
function hostOf(origin) {
  return (URL.canParse(origin) && new URL(origin).hostname) || EVERY_SITE;
}

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method
 * @param {any} params
 */
function noteDocument({ tabId = -1, sessionId = '' }, method, params) {
  const lease = leaseOf(tabId);
  if (!lease) return;
  const hosts = documents.get(lease) ?? new Map();
  documents.set(lease, hosts);
  if (method === 'Runtime.executionContextCreated' && params.context.auxData?.isDefault) {
    hosts.set(`${sessionId} ${params.context.id}`, hostOf(params.context.origin));
  } else if (method === 'Runtime.executionContextDestroyed') {
    hosts.delete(`${sessionId} ${params.executionContextId}`);
  } else if (method === 'Runtime.executionContextsCleared' || method === 'Target.detachedFromTarget') {
    const ended = params.sessionId ?? sessionId;
    for (const key of hosts.keys()) if (key.startsWith(`${ended} `)) hosts.delete(key);
  }
}

/**
 * Call it before each command to a tab.
 * @param {import('./leases.js').Lease} lease
 * @param {string} method
 * @param {any} params
 * @returns {Promise<unknown> | undefined} What the command must wait for, if anything.
 */
export function noteGesture(lease, method, params) {
  if (!method.startsWith('Input.') && params.userGesture !== true) return undefined;
  const quieting = noteInput(lease.tab, params.type === 'mousePressed');
  const before = gestures.get(lease.tab);
  clearTimeout(before?.timer);
  const hosts = [...new Set([...(before?.hosts ?? []), hostOf(lease.url), ...(documents.get(lease)?.values() ?? [])])];
  const timer = setTimeout(() => {
    gestures.delete(lease.tab);
    mendFence();
  }, GESTURE_MS);
  gestures.set(lease.tab, { hosts, timer });
  const mending = hosts.length === before?.hosts.length ? undefined : mendFence();
  return quieting ? Promise.all([quieting, mending]) : mending;
}

/**
 * @param {number} tab
 * @returns {string[]} The hosts whose documents in that tab may open another now.
 */
export function gestureHosts(tab) {
  return gestures.get(tab)?.hosts ?? [];
}

/** The tabs that a gesture's rules leave alone. */
export async function knownTabs() {
  const open = gestures.size ? await chrome.tabs.query({}) : [];
  return open.map(({ id = -1 }) => id).filter((id) => !newTabs.has(id) || leaseOf(id));
}

export function watchGestures() {
  chrome.debugger.onEvent.addListener(noteDocument);
  chrome.tabs.onCreated.addListener(({ id = -1 }) => gestures.size && newTabs.add(id));
  chrome.tabs.onRemoved.addListener((id) => newTabs.delete(id));
  chrome.webNavigation.onCommitted.addListener(({ tabId }) => newTabs.delete(tabId) && mendFence());
  chrome.webNavigation.onErrorOccurred.addListener(async ({ tabId, url, error }) => {
    if (!newTabs.delete(tabId)) return;
    await mendFence();
    // The person, or another owner, opened it from the same site at the same time.
    const lease = leaseOf(tabId);
    const wasMistaken = error === 'net::ERR_BLOCKED_BY_CLIENT' && (!lease || permits(lease.owner, url));
    if (wasMistaken) await chrome.tabs.reload(tabId).catch(() => {});
  });
}

// Opens in the background the tabs that an agent's page asks for. Chrome gives the keyboard to every tab and
// window that a page opens, even from another program, and nothing can give it back in time. So popup-hook.js
// asks here instead, and the two pages talk through here.

import { isThrowaway } from './access.js';
import { sendEvent } from './events.js';
import { fenceStands } from './fence.js';
import { focusedWindow, formerTab, hasKeyboard, onFrontChange, refreshFront } from './front.js';
import { addLease, leaseOf } from './leases.js';
import { hookPopups } from './popup-hook.js';

const BINDING = 'tabwirePopups';
/** Chrome lets a page use a click or a key for five seconds. */
const GESTURE_MS = 6000;
/** The broker attaches to a new tab at once, unless no session works in its opener. */
const ATTACH_TIMEOUT_MS = 2000;
/** How long after Chrome has opened a window the desktop may still give it the keyboard. */
const ACTIVATION_MS = 5000;
const ACTIVATION_POLL_MS = 100;
const RETURN_MS = 2000;
/** A page that is busy, or shows a dialog, must not hold its input up. */
const QUIETING_TIMEOUT_MS = 500;
/** Keys and moves in a row share one look at where the keyboard is. */
const FOCUS_FRESH_MS = 250;
const MAX_MESSAGE_LENGTH = 1 << 20;
/** Messages that wait for a popup's first page. Later ones are dropped, as Chrome drops all. */
const MAX_EARLY_MESSAGES = 20;

/**
 * @typedef {object} Hooked
 * @property {Map<number, {origin: string, isTop: boolean}>} contexts
 * @property {string} [topFrame]
 * @property {boolean} isQuiet Its pages ask here for their tabs.
 * @property {number} checked When Chrome was last asked where the keyboard is.
 * @property {Promise<unknown>} [looked] Resolves once it has answered.
 * @property {Promise<unknown>} [told] Resolves once they know that.
 * @property {ReturnType<typeof setTimeout>} [timer] Runs while an agent's input may still open one.
 */
/** @typedef {{id: string, opener: number, context: number, origin: string, name: string}} Pair */

/** @type {Map<number, Hooked>} */
const hooked = new Map();
/**
 * By the popup's tab.
 * @type {Map<number, Pair>}
 */
const pairs = new Map();
/**
 * Each tab's last input, which is good for one new tab, and the window that had the keyboard then.
 * @type {Map<number, {time: number, isUsed: boolean, window?: number, wasInFront: boolean}>}
 */
const gestures = new Map();
/** @type {Map<number, () => void>} */
const awaited = new Map();

/** @type {(tabId: number, method: string, params: Record<string, unknown>) => Promise<unknown>} */
const command = (tabId, method, params) => chrome.debugger.sendCommand({ tabId }, method, params).catch(() => {});

/**
 * @param {number} tab
 * @param {number} executionContextId
 * @param {object} message
 */
function tell(tab, executionContextId, message) {
  const functionDeclaration = `(message) => window[Symbol.for('${BINDING}')]?.(message)`;
  return command(tab, 'Runtime.callFunctionOn', {
    executionContextId,
    functionDeclaration,
    arguments: [{ value: message }],
  });
}

/** @param {number} tab */
function topOf(tab) {
  return [...(hooked.get(tab)?.contexts ?? [])].findLast(([, { isTop }]) => isTop);
}

/** @param {number} tab Has just been attached. A launched browser has nobody to disturb. */
export function hookTab(tab) {
  if (isThrowaway()) return;
  hooked.set(tab, { contexts: new Map(), isQuiet: false, checked: 0 });
  const pair = pairs.get(tab);
  const args = JSON.stringify([BINDING, pair && { origin: pair.origin, name: pair.name }]);
  command(tab, 'Runtime.addBinding', { name: BINDING });
  command(tab, 'Page.addScriptToEvaluateOnNewDocument', {
    source: `(${hookPopups})(...${args})`,
    runImmediately: true,
  });
}

/** @param {number} tabId Has lost the debugger, so its pages must open their own tabs again. */
export function unhookTab(tabId) {
  gestures.delete(tabId);
  clearTimeout(hooked.get(tabId)?.timer);
  if (!hooked.delete(tabId)) return;
  /** @param {string} name */
  const func = (name) => Reflect.get(window, Symbol.for(name))?.({ type: 'quiet', isQuiet: false });
  const target = { tabId, allFrames: true };
  chrome.scripting
    .executeScript({ target, world: 'MAIN', injectImmediately: true, func, args: [BINDING] })
    .catch(() => {});
}

/**
 * Whether a popup and its opener need the debugger on this tab to talk.
 * @param {number} tab
 */
export function isPaired(tab) {
  return pairs.has(tab) || [...pairs.values()].some(({ opener }) => opener === tab);
}

/**
 * A page opens its own tabs, except just after an agent's input while the person is elsewhere.
 * @param {number} tab
 * @param {Hooked} state
 */
function updateQuiet(tab, state) {
  const isQuiet = state.timer !== undefined && !hasKeyboard(tab);
  if (isQuiet !== state.isQuiet) {
    state.isQuiet = isQuiet;
    state.told = Promise.all([...state.contexts.keys()].map((id) => tell(tab, id, { type: 'quiet', isQuiet })));
  }
  return state.told;
}

/**
 * @param {number} tab Is about to get an agent's input.
 * @param {boolean} [isPress]
 * @returns {Promise<unknown> | undefined} What the input must wait for, if anything.
 */
export function noteInput(tab, isPress) {
  const state = hooked.get(tab);
  if (!state) return undefined;
  const keyboard = () => ({ window: focusedWindow(), wasInFront: hasKeyboard(tab) });
  const gesture = { time: Date.now(), isUsed: false, ...keyboard() };
  gestures.set(tab, gesture);
  clearTimeout(state.timer);
  state.timer = setTimeout(() => {
    state.timer = undefined;
    updateQuiet(tab, state);
  }, GESTURE_MS);
  const mustLook = isPress || Date.now() - state.checked >= FOCUS_FRESH_MS;
  if (mustLook) Object.assign(state, { checked: Date.now(), looked: refreshFront() });
  // A release comes before the answer to its press, and is what opens the tab.
  const known = state.looked?.then(() => Object.assign(gesture, keyboard()));
  if (!mustLook) return undefined;
  const quieted = known?.then(() => updateQuiet(tab, state));
  return Promise.race([quieted, new Promise((resolve) => setTimeout(resolve, QUIETING_TIMEOUT_MS))]);
}

/** @param {number} tab */
function recentGesture(tab) {
  const gesture = gestures.get(tab);
  return gesture && Date.now() - gesture.time < GESTURE_MS ? gesture : undefined;
}

/**
 * @param {number} tab
 * @param {number} context
 * @param {string} origin
 * @param {{id?: string, url: string, name?: string, hasReferrer: boolean}} asked
 */
async function open(tab, context, origin, { id, url, name = '', hasReferrer }) {
  const [gesture, lease] = [recentGesture(tab), leaseOf(tab)];
  if (!gesture || gesture.isUsed || !lease || !/^https?:/.test(url)) return tell(tab, context, { type: 'closed', id });
  gesture.isUsed = true;
  sendEvent({
    method: 'Page.windowOpen',
    tab,
    params: { url, windowName: name, windowFeatures: [], userGesture: true },
  });
  const { windowId, index, groupId } = await chrome.tabs.get(tab);
  const { type } = await chrome.windows.get(windowId);
  const place = type === 'normal' ? { windowId, index: index + 1, openerTabId: tab } : {};
  const { id: popup = -1 } = await chrome.tabs.create({ ...place, url: 'about:blank', active: false });
  if (id) pairs.set(popup, { id: String(id), opener: tab, context, origin, name: String(name) });
  const isAttached = new Promise((resolve) => {
    awaited.set(popup, () => resolve(true));
    setTimeout(resolve, ATTACH_TIMEOUT_MS, false);
  });
  const { owner, window } = lease;
  addLease({ tab: popup, owner, url: 'about:blank', shared: window !== undefined, window, opener: tab });
  if (groupId > 0 && !lease.shared) chrome.tabs.group({ tabIds: popup, groupId }).catch(() => {});
  const [canNavigate] = await Promise.all([isAttached, fenceStands()]);
  awaited.delete(popup);
  if (!canNavigate) return void (await chrome.tabs.update(popup, { url }));
  const referrer = hasReferrer ? { referrer: lease.url, referrerPolicy: 'strictOriginWhenCrossOrigin' } : {};
  await command(popup, 'Page.navigate', { url, transitionType: 'link', ...referrer });
}

/**
 * The tab and document that a page's handle stands for.
 * @param {number} tab
 * @param {number} context
 * @param {string} id
 */
function peerOf(tab, context, id) {
  const own = pairs.get(tab);
  if (own && id === 'opener') return { tab: own.opener, context: own.context, knowsAs: own.id };
  const [popup] =
    [...pairs].find(([, pair]) => pair.opener === tab && pair.context === context && pair.id === id) ?? [];
  return popup === undefined ? undefined : { tab: popup, context: topOf(popup)?.[0] ?? 0, knowsAs: 'opener' };
}

/**
 * A page can send anything here, so its origin is Chrome's word, and it reaches only what it opened or was opened by.
 * @param {number} tab
 * @param {number} context
 * @param {any} message
 */
async function hear(tab, context, message) {
  const from = hooked.get(tab)?.contexts.get(context);
  if (!from || !/^https?:/.test(from.origin) || from.origin !== topOf(tab)?.[1].origin) return;
  if (message.type === 'hello') return tell(tab, context, { type: 'quiet', isQuiet: hooked.get(tab)?.isQuiet });
  if (message.type === 'open') return open(tab, context, from.origin, message);
  if (message.type === 'close' && message.id === 'self') return pairs.has(tab) ? chrome.tabs.remove(tab) : undefined;
  const peer = peerOf(tab, context, message.id);
  if (!peer) return;
  if (message.type === 'message') {
    const origin = hooked.get(peer.tab)?.contexts.get(peer.context)?.origin;
    if (!origin || (message.origin !== '*' && message.origin !== origin)) return;
    tell(peer.tab, peer.context, { type: 'message', id: peer.knowsAs, data: message.data, origin: from.origin });
  } else if (message.type === 'navigate' && /^https?:/.test(message.url)) {
    await command(peer.tab, 'Page.navigate', { url: message.url, transitionType: 'link' });
  } else if (message.type === 'close' && message.id !== 'opener') {
    await chrome.tabs.remove(peer.tab);
  } else if (message.type === 'disown' && message.id !== 'opener') {
    pairs.delete(peer.tab);
  }
}

/**
 * Each tab's messages in order, so that a page can use a handle as soon as it has one.
 * @type {Map<number, {done: Promise<unknown>, length: number}>}
 */
const queues = new Map();

/**
 * @param {number} tab
 * @param {{executionContextId: number, payload: string}} call
 */
function enqueue(tab, { executionContextId, payload }) {
  if (payload.length > MAX_MESSAGE_LENGTH) return;
  const queue = queues.get(tab);
  // It may be malformed, or about a tab that has just closed.
  const run = async () => hear(tab, executionContextId, JSON.parse(payload));
  if (queue && queue.length >= MAX_EARLY_MESSAGES) return;
  if (!queue && !payload.startsWith('{"type":"open"')) return void run().catch(() => {});
  const done = (queue ? queue.done.then(run) : run()).catch(() => {});
  queues.set(tab, { done, length: (queue?.length ?? 0) + 1 });
  done.then(() => queues.get(tab)?.done === done && queues.delete(tab));
}

/**
 * Takes in an event of a tab's own target.
 * @param {number} tab
 * @param {string} method
 * @param {any} params
 * @returns {boolean} Whether the event is this module's alone. It may hold a forbidden site's message.
 */
export function takePopupEvent(tab, method, params) {
  const isOwn = method === 'Runtime.bindingCalled' && params.name === BINDING;
  const state = hooked.get(tab);
  if (!state) return isOwn;
  if (isOwn) enqueue(tab, params);
  else if (method === 'Runtime.executionContextsCleared') state.contexts.clear();
  else if (method === 'Runtime.executionContextDestroyed') state.contexts.delete(params.executionContextId);
  else if (method === 'Runtime.executionContextCreated' && params.context.auxData?.isDefault) {
    const { id, origin, auxData } = params.context;
    // Chrome tells of the main frame first.
    state.topFrame ??= auxData.frameId;
    state.contexts.set(id, { origin, isTop: auxData.frameId === state.topFrame });
    awaited.get(tab)?.();
  } else if (method === 'Page.frameNavigated' && !params.frame.parentId) {
    const [pair, { id, url, urlFragment = '', securityOrigin }] = [pairs.get(tab), params.frame];
    state.topFrame = id;
    const shown = securityOrigin === pair?.origin ? url + urlFragment : '';
    if (pair) tell(pair.opener, pair.context, { type: 'moved', id: pair.id, url: shown });
  }
  return isOwn;
}

/**
 * Gives the keyboard back after Chrome itself has opened a tab for an agent.
 * @param {number} opener
 * @param {number} tab
 */
export async function undoActivation(opener, tab) {
  const gesture = recentGesture(opener);
  const opened = await chrome.tabs.get(tab).catch(() => undefined);
  if (!opened) return;
  const before = opened.active ? formerTab(opened.windowId) : undefined;
  if (before !== undefined && before !== opener) await chrome.tabs.update(before, { active: true }).catch(() => {});
  if (!gesture || gesture.wasInFront || gesture.window === opened.windowId) return;
  const { type } = await chrome.windows.get(opened.windowId).catch(() => ({ type: '' }));
  const giveBack = async () => {
    await refreshFront();
    if (focusedWindow() !== opened.windowId) return;
    // From its return on, the person may have chosen the new window.
    setTimeout(() => clearInterval(polling), RETURN_MS);
    // Nothing can name another program's window, but the desktop turns to it when a popup is minimized.
    const returning =
      gesture.window === undefined
        ? chrome.windows.update(opened.windowId, type === 'popup' ? { state: 'minimized' } : { focused: false })
        : chrome.windows.update(gesture.window, { focused: true });
    returning.catch(() => {});
  };
  // Chrome reports the change before the desktop makes it, and may say nothing when it does.
  const polling = setInterval(giveBack, ACTIVATION_POLL_MS);
  setTimeout(() => clearInterval(polling), ACTIVATION_MS);
  giveBack();
}

export function watchPopups() {
  onFrontChange(() => {
    for (const [tab, state] of hooked) updateQuiet(tab, state);
  });
  chrome.tabs.onRemoved.addListener((closed) => {
    for (const [popup, { id, opener, context }] of pairs) {
      if (popup === closed) tell(opener, context, { type: 'closed', id });
      else if (opener === closed) tell(popup, topOf(popup)?.[0] ?? 0, { type: 'closed', id: 'opener' });
      else continue;
      pairs.delete(popup);
    }
  });
}

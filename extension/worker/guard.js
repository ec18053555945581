// The default-deny check on every relayed command. The broker has checked each call already; this
// holds even if it is wrong. It is synchronous, so that pipelined commands keep their order.

import { ask, grantOf, hasConsent, isGranted, isPaused, isThrowaway } from './access.js';
import { isApproved } from './approvals.js';
import { permits } from './bounds.js';
import { checkCookieCommand } from './cookies.js';
import { pendingIn, signsIn } from './handoffs.js';
import { leaseOf } from './leases.js';
import { levelOf } from './levels.js';
import { Refusal } from './refusal.js';

const CONTROL = 2;
const META = 4;
const SHIFT = 8;
const KEY_V = 86;
const KEY_INSERT = 45;

/** All that works on a forbidden page: setting the debugger up, undoing things, and leaving. */
const HOUSEKEEPING = new RegExp(
  `^(${[
    '\\w+\\.(enable|disable)',
    '(Emulation|Target|IO)\\.\\w+',
    'Fetch\\.(continue\\w+|failRequest|fulfillRequest)',
    'Network\\.(emulateNetworkConditions|set(Blocked|Bypass|Cache|Extra|User)\\w+)',
    'Page\\.(getFrameTree|getNavigationHistory|handleJavaScriptDialog|navigate\\w*|removeScript\\w+|screencastFrameAck)',
    'Page\\.(setIntercept\\w+|setLifecycleEventsEnabled|stop\\w+|addScriptToEvaluateOnNewDocument)',
    'Runtime\\.(addBinding|removeBinding|release\\w+|runIfWaitingForDebugger)',
    'Input\\.(cancelDragging|setInterceptDrags)',
  ].join('|')})$`,
);
/** What only looks around, or lets go of what is held. */
const PASSIVE_INPUT = ['mouseMoved', 'mouseWheel', 'mouseReleased', 'keyUp', 'dragCancel'];
/** The screencast that only keeps a background tab painting is no larger than this. */
const BLIND_SCREENCAST_SIDE = 16;
/** As long as Chrome lets a page use one click to open a window. */
const DRIVEN_MS = 5000;

/** @type {Set<string>} */
const permittedMethods = new Set();
/**
 * The frame that each of a tab's child sessions is for.
 * @type {WeakMap<import('./leases.js').Lease, Map<string, {id: string, url: string}>>}
 */
const childFrames = new WeakMap();

/** @type {WeakMap<import('./leases.js').Lease, number>} */
const lastDriven = new WeakMap();

/**
 * Whether what the tab does now is likely to be its owner's doing.
 * @param {import('./leases.js').Lease} lease
 */
export function isDriven(lease) {
  return Date.now() - (lastDriven.get(lease) ?? 0) < DRIVEN_MS;
}

/**
 * Follows the frames that run in other processes. Those in the page's own are the broker's to tell apart.
 * @param {chrome.debugger.DebuggerSession} source
 * @param {string} method
 * @param {any} params
 */
export function noteFrameOfTab({ tabId = -1, sessionId = '' }, method, params) {
  const lease = leaseOf(tabId);
  if (!lease) return;
  if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'iframe') {
    const frame = { id: params.targetInfo.targetId, url: params.targetInfo.url };
    childFrames.set(lease, (childFrames.get(lease) ?? new Map()).set(params.sessionId, frame));
  } else if (method === 'Target.detachedFromTarget') {
    childFrames.get(lease)?.delete(params.sessionId);
  } else if (method === 'Page.frameNavigated') {
    const frame = childFrames.get(lease)?.get(sessionId);
    if (frame && frame.id === params.frame.id) frame.url = params.frame.url;
  }
}

export async function loadRules() {
  /** @type {Record<string, string>} */
  const domains = await (await fetch(chrome.runtime.getURL('worker/methods.json'))).json();
  for (const [domain, names] of Object.entries(domains)) {
    for (const name of names.split(' ')) permittedMethods.add(`${domain}.${name}`);
  }
}

/**
 * Anything else is the browser machine's disk, the browser's own pages or an extension's.
 * @param {string} url
 */
export function isWebUrl(url) {
  return /^(https?:|blob:(https?:|null\/)|data:|about:(blank|srcdoc)([?#]|$))/i.test(url);
}

/**
 * @param {string} owner
 * @param {string} url
 */
export function checkSite(owner, url) {
  if (!permits(owner, url)) throw new Refusal('url_forbidden', 'the site is outside what this owner may use');
}

/**
 * @param {string} owner
 * @param {unknown} url
 */
export function checkDestination(owner, url) {
  if (typeof url !== 'string' || !isWebUrl(url)) {
    throw new Refusal('url_forbidden', 'agents may open only web pages');
  }
  checkSite(owner, url);
}

/** @param {string} owner */
export function checkOwner(owner) {
  if (isPaused()) throw new Refusal('paused', 'the person paused all agents');
  if (!owner || !isGranted(owner)) throw new Refusal('access_denied', 'the person has not allowed this owner');
}

/**
 * Raises a prompt, and returns the refusal that leads to it, or that says why there is none.
 * @param {string} owner
 * @param {Partial<import('./access.js').AccessRequest>} request
 * @param {string} lack
 */
function askFor(owner, request, lack) {
  if (!ask(owner, request)) return new Refusal('access_denied', lack);
  return new Refusal(
    'access_denied',
    `the person said no: ${lack}`,
    'Do not ask again unless the person tells you to.',
  );
}

/**
 * @param {string} owner
 * @param {string} consent
 */
export function checkConsent(owner, consent) {
  if (hasConsent(owner, consent)) return;
  throw askFor(owner, { consents: [consent] }, `the person has not allowed this owner to use their ${consent}`);
}

/**
 * Every command that makes a tab starts with this.
 * @param {string} owner
 */
export function checkOwnTabs(owner) {
  checkOwner(owner);
  if (isThrowaway() || grantOf(owner)?.own_tabs) return;
  throw askFor(
    owner,
    { place: 'own_tabs' },
    'the person allowed only what they shared, and no tabs of its own; to navigate a shared tab, name it',
  );
}

/**
 * @param {string} owner
 * @param {number} tab
 */
export function checkTab(owner, tab) {
  checkOwner(owner);
  const lease = leaseOf(tab);
  if (lease?.owner !== owner) throw new Refusal('tab_not_found', 'there is no such tab');
  return lease;
}

/**
 * @param {string} owner
 * @param {number} tab
 */
export function checkPage(owner, tab) {
  const lease = checkTab(owner, tab);
  if (!isWebUrl(lease.url)) throw new Refusal('page_restricted', 'the tab does not show a web page');
  return lease;
}

/**
 * @param {string} owner
 * @param {number} tab
 * @param {string} method
 * @param {any} params
 * @param {string} [session]
 */
export function checkDebuggerCommand(owner, tab, method, params, session = '') {
  const lease = checkPage(owner, tab);
  if (!permittedMethods.has(method)) throw new Refusal('unsupported', `${method} is not permitted`);
  // To Chrome, a side of 0 has no limit.
  const isBlind =
    method === 'Page.startScreencast' &&
    [params.maxWidth, params.maxHeight].every((side) => side === BLIND_SCREENCAST_SIDE);
  if (!isBlind && !HOUSEKEEPING.test(method)) {
    checkSite(owner, lease.url);
    lastDriven.set(lease, Date.now());
    if (session) checkSite(owner, childFrames.get(lease)?.get(session)?.url ?? '');
    if (method.startsWith('Input.')) checkInput(lease, params);
  }
  switch (method) {
    case 'Page.navigate':
      return checkDestination(owner, params.url);
    case 'Fetch.continueRequest':
      return params.url === undefined ? undefined : checkDestination(owner, params.url);
    case 'Input.dispatchDragEvent':
      // Chrome would read dropped paths from this machine's disk, and open a dropped file URL.
      if (params.data?.files?.length || /"\s*(file|chrome[a-z-]*):/i.test(JSON.stringify(params.data ?? {}))) {
        throw new Refusal('unsupported', "files on the browser's machine cannot be dropped");
      }
      return;
    case 'Input.dispatchKeyEvent':
      return pastes(params) ? checkConsent(owner, 'clipboard') : undefined;
    case 'Target.setAutoAttach':
      if (params.flatten !== true) throw new Refusal('unsupported', 'only flat sessions are permitted');
      return;
    default:
      return checkCookieCommand(lease.url, method, params);
  }
}

/**
 * @param {import('./leases.js').Lease} lease
 * @param {any} input
 */
function checkInput({ owner, tab, url }, input) {
  if (pendingIn(tab) || signsIn(tab)) {
    const hint = 'Wait with `handoff wait`, or withdraw it with `handoff cancel`.';
    throw new Refusal('access_denied', 'the person has this tab until they answer its handoff', hint);
  }
  const level = levelOf(grantOf(owner), url);
  if (level === 'act' || PASSIVE_INPUT.includes(input.type) || (level === 'ask' && isApproved(tab))) return;
  throw new Refusal(
    'access_denied',
    'the person has not allowed this input on this site',
    '`tabwire access` shows what is.',
  );
}

/** @param {any} key */
function pastes(key) {
  const modifiers = key.modifiers ?? 0;
  const isV = key.windowsVirtualKeyCode === KEY_V || key.code === 'KeyV' || /^v$/i.test(key.key ?? '');
  const isInsert = key.windowsVirtualKeyCode === KEY_INSERT || key.key === 'Insert';
  return (
    key.key === 'Paste' ||
    (key.commands ?? []).some((/** @type {string} */ command) => /paste|yank/i.test(command)) ||
    (isV && (modifiers & (CONTROL | META)) !== 0) ||
    (isInsert && (modifiers & SHIFT) !== 0)
  );
}

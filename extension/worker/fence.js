// Has Chrome's network stack stop what an owner's tabs may not request, so that a redirect or a
// page's own script is refused before anything is sent. No request waits for this worker.

import { boundsOf, strictest } from './bounds.js';
import { brokerState } from './broker-state.js';
import { gestureHosts, knownTabs } from './gestures.js';
import { signsIn } from './handoffs.js';
import { isJudged } from './judged.js';
import { allLeases } from './leases.js';
import { EVERY_SITE, intersect, isLoopback, LOCALHOST, split } from './sites.js';

/** A site that is merely not allowed may still supply a page's scripts, pictures and frames. */
const VISITS = ['main_frame', 'xmlhttprequest', 'websocket', 'ping'];
const EVERYTHING = Object.values(chrome.declarativeNetRequest.ResourceType);
const START = '^[a-z]+://([^/]*@)?';
const LOCALHOST_DOMAINS = [LOCALHOST, '127.0.0.1', '0.0.0.0', '[::1]', '[::]'];
const OTHER_LOOPBACK = '(127\\.[0-9.]+|\\[::ffff:[^/]+\\])';
/** Chrome pauses no WebSocket for a debugger. */
const PAUSABLE = EVERYTHING.filter((type) => !['websocket', 'webtransport'].includes(type));
/** The hosts whose requests the broker pauses: see broker/internal/forward/patterns.go. */
const PAUSED_HOSTS = '([a-z0-9.-]*localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1\\])';

/** @typedef {{action: 'block' | 'allow', sites: string[], types: string[], isPaused?: boolean}} Layer */
/** @typedef {{requestDomains?: string[], regexFilter?: string}} Match */

/**
 * Chrome leaves a scheme's default port out of a URL.
 * @param {string} port
 * @param {string} [host]
 */
function withPort(port, host) {
  if (!port) return host ? [`${START}${host}[:/]`] : [undefined];
  const scheme = { 80: '(http|ws)', 443: '(https|wss)' }[port];
  const explicit = `${host ? START + host : '^[a-z]+://[^/]*'}:${port}/`;
  return scheme ? [explicit, `^${scheme}://([^/]*@)?${host ?? '([^/:]*|[^/]*\\])'}/`] : [explicit];
}

/**
 * @param {Layer} layer
 * @returns {Match[]}
 */
function matchesOf({ action, sites, isPaused }) {
  return [...Map.groupBy(sites.map(split), ({ port }) => port)].flatMap(([port, patterns]) => {
    const hosts = patterns.map(({ host }) => host);
    const domains = hosts.flatMap((host) => (host === LOCALHOST ? LOCALHOST_DOMAINS : [host]));
    const requestDomains = hosts.includes(EVERY_SITE) ? undefined : domains;
    if (isPaused) {
      const ending = port ? `(:${port})${['80', '443'].includes(port) ? '?' : ''}/` : '(:\\d+)?/';
      return [{ requestDomains, regexFilter: `^https?://${PAUSED_HOSTS}${ending}` }];
    }
    const hasAllLoopback = hosts.includes(LOCALHOST) && (action === 'block' || !port);
    return [
      ...withPort(port).map((regexFilter) => ({ requestDomains, regexFilter })),
      ...(hasAllLoopback ? withPort(port, OTHER_LOOPBACK).map((regexFilter) => ({ regexFilter })) : []),
    ];
  });
}

/** @type {(action: Layer['action'], sites: string[], types?: string[]) => Layer} */
const layer = (action, sites, types = EVERYTHING) => ({ action, sites, types });

/**
 * Each layer overrides those before it.
 * @param {import('./bounds.js').Bounds} bounds
 * @param {{shared?: boolean, isDriven?: boolean, isOpen?: boolean, isJudged?: boolean}} tab
 * @returns {Layer[]}
 */
function layersOf(
  { allowed, local, limit, forwardable, denied, others, closed },
  { shared, isDriven, isOpen, isJudged },
) {
  const judged = { ...layer('allow', isJudged ? forwardable : []), types: PAUSABLE, isPaused: true };
  if (shared) {
    // The person's tab works as their own would, except while what it does is the agent's doing.
    const isLimited = isDriven && !limit.includes(EVERY_SITE);
    return [
      layer('block', isLimited ? [EVERY_SITE] : [], ['main_frame']),
      layer('allow', isLimited ? limit : [], ['main_frame']),
      layer('block', others),
      judged,
      layer('block', [...closed, ...(isDriven ? denied : [])]),
    ];
  }
  const isUnbounded = isOpen || allowed.includes(EVERY_SITE);
  return [
    layer('block', isUnbounded ? [] : [EVERY_SITE], VISITS),
    layer('allow', isUnbounded ? [] : allowed, VISITS),
    layer('block', local.includes(LOCALHOST) ? [] : [LOCALHOST]),
    layer('allow', isUnbounded && local.includes(LOCALHOST) ? [] : local),
    layer('block', others),
    judged,
    layer('block', [...closed, ...(isOpen ? denied.filter(isLoopback) : denied)]),
  ];
}

/**
 * @param {Layer[]} layers
 * @param {object} where The part of a rule's condition that picks the requests.
 */
function rulesOf(layers, where) {
  return layers.flatMap((layer, at) =>
    matchesOf(layer).map((match) => ({
      priority: at + 1,
      action: { type: layer.action },
      condition: { ...match, resourceTypes: layer.types, ...where },
    })),
  );
}

/** @param {import('./leases.js').Lease[]} leases */
function leasedTabRules(leases) {
  /** @param {import('./leases.js').Lease} lease */
  const stateOf = ({ owner, tab, shared }) => ({
    owner,
    shared,
    // The person may need any site to sign in. The agent still cannot use those pages.
    isOpen: signsIn(tab),
    isDriven: shared && !signsIn(tab) && gestureHosts(tab).length > 0,
    isJudged: isJudged(tab),
  });
  return [...Map.groupBy(leases, (lease) => JSON.stringify(stateOf(lease))).values()].flatMap((alike) =>
    rulesOf(layersOf(boundsOf(alike[0].owner), stateOf(alike[0])), { tabIds: alike.map(({ tab }) => tab) }),
  );
}

/**
 * A new tab is known only by the host that opened it. Where that could be several owners', it gets what all may use.
 * @param {import('./leases.js').Lease[]} leases
 * @param {number[]} known
 */
function newTabRules(leases, known) {
  const acting = leases.filter(({ tab }) => !signsIn(tab) && gestureHosts(tab).length > 0);
  /** @param {string} host */
  const openersAt = (host) =>
    acting.filter(({ tab }) => gestureHosts(tab).some((other) => intersect([other], [host]).length > 0));
  const hosts = new Set(acting.flatMap(({ tab }) => gestureHosts(tab)));
  const alike = Map.groupBy(hosts, (host) => String(openersAt(host).map(({ tab }) => tab)));
  return [...alike.values()].flatMap((group) => {
    const openers = openersAt(group[0]);
    const bounds = strictest(openers.map(({ owner }) => boundsOf(owner)));
    return rulesOf(layersOf(bounds, { shared: openers.every(({ window }) => window !== undefined), isDriven: true }), {
      resourceTypes: ['main_frame'],
      excludedTabIds: known,
      initiatorDomains: group.includes(EVERY_SITE) ? undefined : group,
    });
  });
}

/** @param {number[]} known */
function wantedRules(known) {
  // With no broker, every tab works as the person's own would.
  const leases = brokerState().serial ? allLeases() : [];
  const rules = [...leasedTabRules(leases), ...(known.length ? newTabRules(leases, known) : [])];
  return rules.map((rule, at) => ({ ...rule, id: at + 1 }));
}

let standing = Promise.resolve();
/** @type {string | undefined} */
let built;

async function build() {
  const addRules = /** @type {chrome.declarativeNetRequest.Rule[]} */ (wantedRules(await knownTabs()));
  const wanted = JSON.stringify(addRules);
  if (wanted === built) return;
  const removeRuleIds = (await chrome.declarativeNetRequest.getSessionRules()).map((rule) => rule.id);
  await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
  built = wanted;
}

/** Resolves once Chrome's rules match the present state, and rejects if Chrome refuses them. */
export function mendFence() {
  standing = standing.then(build, build);
  return standing;
}

/** Resolves once the rules of every change so far are in force. */
export function fenceStands() {
  return standing;
}

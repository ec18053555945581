// What the person decided: who is allowed what, and whether everything is paused. Only panels.js
// widens it; the broker can only ask, or give access up.

import { announce } from './changes.js';
import { allLeases } from './leases.js';
import { readPairing } from './pairing.js';
import { patternFor } from './sites.js';
import { readForRun, readStored, writeForRun, writeStored } from './store.js';

/** A prompt stays short enough to be read, and a grant within Chrome's limit on request rules. */
const MAX_ASKED_SITES = 10;
export const MAX_GRANTED_SITES = 100;
/** How long a no holds before the same thing may prompt again. */
const QUIET_MS = 60_000;

/**
 * @typedef {object} Grant
 * @property {string} name The owner's, for when no broker is there to say.
 * @property {boolean} own_tabs
 * @property {boolean} remember Its own tabs outlast the agent's present work, and the browser's run.
 * @property {number} window A shared window, or 0.
 * @property {'dev_servers' | 'listed' | 'all'} reach
 * @property {string[]} sites
 * @property {string[]} consents
 * @property {number[]} [ports] Those of this computer that, the person says, another program leads to the owner's machine.
 * @property {import('./levels.js').Level} [level] How far it may go, on each site that `levels` does not cover.
 * @property {Record<string, import('./levels.js').Level>} [levels]
 * @property {string[]} [once] Those of its sites and consents that were allowed only once.
 */

/**
 * @typedef {object} AccessRequest
 * @property {'own_tabs' | 'tab' | 'window'} [place]
 * @property {string[]} sites
 * @property {string[]} consents
 * @property {number[]} [ports]
 * @property {string} [url] What it tried to open.
 * @property {string} [reason] The agent's own words.
 */

/** @typedef {'denied' | 'taken_back'} No */

/** @type {Map<string, Grant>} */
let grants = new Map();
/** @type {Map<string, AccessRequest>} */
let requests = new Map();
/**
 * When each owner was last told no, by what it asked for.
 * @type {Map<string, {time: number, how: No}>}
 */
const refusals = new Map();
let paused = false;
let pausedByBar = false;
let throwaway = false;

export async function loadAccess() {
  grants = new Map((await readForRun('grants')) ?? (await readStored('grants')));
  requests = new Map(await readForRun('requests'));
  paused = (await readStored('paused')) ?? false;
  pausedByBar = (await readStored('paused by bar')) ?? false;
  throwaway = (await readPairing())?.throwaway === true;
}

/**
 * @param {Grant} grant
 * @returns {Grant} What is left when all that was allowed once has ended.
 */
function lasting({ once = [], ...grant }) {
  /** @param {string} what */
  const lasts = (what) => grant.remember && !once.includes(what);
  const sites = grant.sites.filter(lasts);
  // A level stays with a shared tab's site, which is not listed.
  const levels = Object.entries(grant.levels ?? {}).filter(([site]) => !once.includes(site));
  const isNarrowed = !grant.remember || (grant.reach === 'listed' && !sites.length);
  return {
    ...grant,
    own_tabs: grant.own_tabs && grant.remember,
    reach: isNarrowed ? 'dev_servers' : grant.reach,
    sites,
    consents: grant.consents.filter(lasts),
    ...(grant.levels && { levels: Object.fromEntries(levels) }),
  };
}

/** @param {Grant} grant Needs no shared tab to be of use. */
export function standsAlone({ own_tabs, consents }) {
  return own_tabs || consents.includes('isolated');
}

/** @param {Grant} grant */
export function hasOnce({ once = [], remember, own_tabs }) {
  return once.length > 0 || (own_tabs && !remember);
}

/**
 * Ends what was allowed once.
 * @param {string} owner
 */
export function lapse(owner) {
  const grant = grants.get(owner);
  if (!grant || !hasOnce(grant)) return undefined;
  // What came with a shared tab or window lasts as long as that.
  const isLoan = !grant.own_tabs;
  grants.set(owner, { ...lasting({ ...grant, remember: grant.remember || isLoan }), remember: grant.remember });
  return changed();
}

async function changed() {
  announce();
  const remembered = [...grants]
    .filter(([, grant]) => grant.remember && standsAlone(lasting(grant)))
    .map(([owner, grant]) => [owner, { ...lasting(grant), window: 0 }]);
  await Promise.all([
    writeForRun('grants', [...grants]),
    writeForRun('requests', [...requests]),
    writeStored('grants', remembered),
    writeStored('paused', paused),
    writeStored('paused by bar', pausedByBar),
  ]);
}

export function allGrants() {
  return [...grants];
}

export function allRequests() {
  return [...requests];
}

/** @param {string} owner */
export function grantOf(owner) {
  return grants.get(owner);
}

/**
 * The listed sites, and the site of each tab for as long as it is shared.
 * @param {string} owner
 */
export function grantedSites(owner) {
  const lent = allLeases().flatMap((lease) => (lease.owner === owner && lease.site ? [lease.site] : []));
  return [...new Set([...(grants.get(owner)?.sites ?? []), ...lent])];
}

export function isThrowaway() {
  return throwaway;
}

/** @param {boolean} value */
export function setThrowaway(value) {
  throwaway = value;
}

export function isPaused() {
  return paused;
}

export function isPausedByBar() {
  return pausedByBar;
}

/**
 * @param {boolean} value
 * @param {boolean} [byBar] The person closed Chrome's debugging bar, and may not know what that does.
 */
export function setPaused(value, byBar = false) {
  pausedByBar = value && (paused ? pausedByBar : byBar);
  paused = value;
  return changed();
}

/** @param {string} owner */
export function isGranted(owner) {
  return throwaway || grants.has(owner);
}

/**
 * @param {string} owner
 * @param {string} consent
 */
export function hasConsent(owner, consent) {
  return throwaway || (grants.get(owner)?.consents.includes(consent) ?? false);
}

/**
 * @param {string} owner
 * @param {string | number} what
 */
function wasRefused(owner, what) {
  const refusal = refusals.get(`${owner} ${what}`);
  return refusal && Date.now() - refusal.time < QUIET_MS ? refusal.how : undefined;
}

/**
 * @param {string} owner
 * @param {(string | number | undefined)[]} things
 * @param {No} how
 */
function refuse(owner, things, how) {
  for (const [key, { time }] of refusals) if (Date.now() - time >= QUIET_MS) refusals.delete(key);
  for (const what of things) if (what) refusals.set(`${owner} ${what}`, { time: Date.now(), how });
}

/** @param {string} owner Is about to lose its last shared tab, and must not answer that with a prompt. */
export function noteTakeBack(owner) {
  const { own_tabs, window } = grants.get(owner) ?? {};
  refuse(owner, own_tabs || window ? ['tab'] : ['tab', 'anything'], 'taken_back');
}

/**
 * A call that was refused just before the person allowed it asks for what its owner now has.
 * @param {string} owner
 * @param {string | number} what A site, a consent or a port.
 */
function isSettled(owner, what) {
  const { sites = [], consents = [], ports = [] } = grants.get(owner) ?? {};
  return [...sites, ...consents, ...ports].includes(what) || !!wasRefused(owner, what);
}

/**
 * Raises one prompt an owner, however often and for whatever it asks.
 * @param {string} owner
 * @param {Partial<AccessRequest>} request
 * @returns {No | undefined} Why there is no prompt for some of it.
 */
export function ask(owner, request) {
  if (throwaway) return undefined;
  const shutOut = grants.has(owner) ? undefined : wasRefused(owner, 'anything');
  if (shutOut) return shutOut;
  const open = requests.get(owner);
  /** @type {<T extends string | number>(old?: T[], added?: T[]) => T[]} */
  const join = (old = [], added = []) => [...new Set([...old, ...added.filter((what) => !isSettled(owner, what))])];
  const joined = {
    place: request.place && !wasRefused(owner, request.place) ? request.place : open?.place,
    sites: join(open?.sites, request.sites).slice(0, MAX_ASKED_SITES),
    consents: join(open?.consents, request.consents),
    ports: join(open?.ports, request.ports).slice(0, MAX_ASKED_SITES),
  };
  const asked = [request.place ?? '', ...(request.sites ?? []), ...(request.consents ?? [])];
  const no = asked.map((what) => wasRefused(owner, what)).find(Boolean);
  // The first words stay, so that an agent cannot keep a prompt changing under the person's eyes.
  const [url, reason] = [open?.url ?? (no ? '' : request.url), open?.reason ?? request.reason];
  const told = { ...joined, ...(url && { url }), ...(reason && { reason }) };
  const isEmpty = !joined.place && !joined.sites.length && !joined.consents.length && !joined.ports.length;
  if ((isEmpty && grants.has(owner)) || JSON.stringify(told) === JSON.stringify(open)) return no;
  requests.set(owner, told);
  changed();
  return no;
}

/**
 * Takes a site out of a granted owner's prompt.
 * @param {string} owner
 * @param {string} site
 */
export function withdrawSite(owner, site) {
  const open = requests.get(owner);
  if (!open?.sites.includes(site)) return;
  requests.delete(owner);
  const url = patternFor(open.url ?? '') === site ? undefined : open.url;
  ask(owner, { ...open, url, sites: open.sites.filter((other) => other !== site) });
  changed();
}

/**
 * Closes an owner's prompt. What it asked for cannot prompt again for a while.
 * @param {string} owner
 */
export function deny(owner) {
  const { place, sites = [], consents = [], ports = [] } = requests.get(owner) ?? {};
  refuse(owner, grants.has(owner) ? [place, ...sites, ...consents, ...ports] : ['anything'], 'denied');
  requests.delete(owner);
  return changed();
}

/**
 * Sets an owner's grant, which answers its prompt.
 * @param {string} owner
 * @param {Grant} grant
 * @param {() => void} [lend] Shares tabs, before anyone is told of a grant that would be empty without them.
 * @param {AccessRequest} [unanswered] The part of the prompt that stays.
 */
export function allow(owner, grant, lend, unanswered) {
  grants.set(owner, grant);
  refusals.delete(`${owner} anything`);
  if (unanswered) requests.set(owner, unanswered);
  else requests.delete(owner);
  lend?.();
  return changed();
}

/**
 * Narrows a grant, and leaves its owner's prompt open.
 * @param {string} owner
 * @param {Partial<Grant>} less
 */
export function narrow(owner, less) {
  const grant = grants.get(owner);
  if (grant) grants.set(owner, { ...grant, ...less });
  return changed();
}

/** @param {string} owner */
export function revoke(owner) {
  requests.delete(owner);
  grants.delete(owner);
  return changed();
}

// What the person decided: who is allowed what, and whether everything is paused. Only panels.js
// widens it; the broker can only ask, or give access up.

import { announce } from './changes.js';
import { allLeases } from './leases.js';
import { readPairing } from './pairing.js';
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
 * @property {boolean} remember Its own tabs outlast the browser's run.
 * @property {number} window A shared window, or 0.
 * @property {'dev_servers' | 'listed' | 'all'} reach
 * @property {string[]} sites
 * @property {string[]} consents
 * @property {number[]} [ports] Those of this computer that, the person says, another program leads to the owner's machine.
 */

/** @typedef {{place?: 'own_tabs' | 'tab' | 'window', sites: string[], consents: string[], ports?: number[]}} AccessRequest */

/** @type {Map<string, Grant>} */
let grants = new Map();
/** @type {Map<string, AccessRequest>} */
let requests = new Map();
/**
 * When each owner was last told no, by what it asked for.
 * @type {Map<string, number>}
 */
const refusals = new Map();
let paused = false;
let throwaway = false;

export async function loadAccess() {
  grants = new Map((await readForRun('grants')) ?? (await readStored('grants')));
  requests = new Map(await readForRun('requests'));
  paused = (await readStored('paused')) ?? false;
  throwaway = (await readPairing())?.throwaway === true;
}

async function changed() {
  announce();
  const remembered = [...grants]
    .filter(([, grant]) => grant.remember && grant.own_tabs)
    .map(([owner, grant]) => [owner, { ...grant, window: 0 }]);
  await Promise.all([
    writeForRun('grants', [...grants]),
    writeForRun('requests', [...requests]),
    writeStored('grants', remembered),
    writeStored('paused', paused),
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

/** @param {boolean} value */
export function setPaused(value) {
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
  return Date.now() - (refusals.get(`${owner} ${what}`) ?? 0) < QUIET_MS;
}

/**
 * A call that was refused just before the person allowed it asks for what its owner now has.
 * @param {string} owner
 * @param {string | number} what A site, a consent or a port.
 */
function isSettled(owner, what) {
  const { sites = [], consents = [], ports = [] } = grants.get(owner) ?? {};
  return [...sites, ...consents, ...ports].includes(what) || wasRefused(owner, what);
}

/**
 * Raises one prompt an owner, however often and for whatever it asks.
 * @param {string} owner
 * @param {Partial<AccessRequest>} request
 */
export function ask(owner, request) {
  if (throwaway || (!grants.has(owner) && wasRefused(owner, 'anything'))) return;
  const open = requests.get(owner);
  /** @type {<T extends string | number>(old?: T[], added?: T[]) => T[]} */
  const join = (old = [], added = []) => [...new Set([...old, ...added.filter((what) => !isSettled(owner, what))])];
  const joined = {
    place: request.place && !wasRefused(owner, request.place) ? request.place : open?.place,
    sites: join(open?.sites, request.sites).slice(0, MAX_ASKED_SITES),
    consents: join(open?.consents, request.consents),
    ports: join(open?.ports, request.ports).slice(0, MAX_ASKED_SITES),
  };
  const isEmpty = !joined.place && !joined.sites.length && !joined.consents.length && !joined.ports.length;
  if ((isEmpty && grants.has(owner)) || JSON.stringify(joined) === JSON.stringify(open)) return;
  requests.set(owner, joined);
  changed();
}

/**
 * Closes an owner's prompt. What it asked for cannot prompt again for a while.
 * @param {string} owner
 */
export function deny(owner) {
  const { place, sites = [], consents = [], ports = [] } = requests.get(owner) ?? {};
  for (const [key, time] of refusals) if (Date.now() - time >= QUIET_MS) refusals.delete(key);
  for (const what of grants.has(owner) ? [place, ...sites, ...consents, ...ports] : ['anything']) {
    refusals.set(`${owner} ${what}`, Date.now());
  }
  requests.delete(owner);
  return changed();
}

/**
 * Sets an owner's grant, which answers its prompt.
 * @param {string} owner
 * @param {Grant} grant
 * @param {() => void} [lend] Shares tabs, before anyone is told of a grant that would be empty without them.
 */
export function allow(owner, grant, lend) {
  grants.set(owner, grant);
  requests.delete(owner);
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

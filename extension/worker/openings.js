// Pages that an owner asks to show to the person, such as a command-line tool's login. Each opens in a tab that no owner gets.

import { allGrants, isPaused, isThrowaway } from './access.js';
import { ownerOf } from './broker-state.js';
import { announce } from './changes.js';
import { Refusal } from './refusal.js';
import { isLoopback, siteOf } from './sites.js';
import { readStored, writeStored } from './store.js';

/** More than these would bury another owner's prompt, or the person's own tabs. */
const MAX_PENDING_PER_OWNER = 3;
const MAX_PER_MINUTE = 5;
const MINUTE_MS = 60_000;

/**
 * @typedef {object} Opening
 * @property {string} id
 * @property {string} owner
 * @property {string} url
 * @property {boolean} served The URL's server is on the owner's own machine.
 * @property {boolean} isForeign It is a program on this computer, which a remote owner never opens unasked.
 * @property {'pending' | 'allowed'} state
 */

/** @type {Opening[]} */
let openings = [];
/**
 * The owners that the person has allowed to open pages for good.
 * @type {string[]}
 */
let openers = [];
/** @type {{owner: string, time: number}[]} */
let recent = [];

export async function loadOpeners() {
  openers = (await readStored('openers')) ?? [];
}

export function allOpenings() {
  return openings;
}

export function allOpeners() {
  return openers;
}

/**
 * @param {string} owner
 * @param {boolean} isAllowed
 */
export function setOpener(owner, isAllowed) {
  openers = [...openers.filter((other) => other !== owner), ...(isAllowed ? [owner] : [])];
  announce();
  return writeStored('openers', openers);
}

/** @param {(opening: Opening) => boolean} isOver */
export function endOpenings(isOver) {
  if (!openings.some(isOver)) return;
  openings = openings.filter((opening) => !isOver(opening));
  announce();
}

/**
 * @param {string} id
 * @param {boolean} allow
 * @param {boolean} always
 */
export function answerOpening(id, allow, always) {
  const opening = openings.find((each) => each.id === id);
  if (!opening || !allow) return endOpenings((each) => each === opening);
  opening.state = 'allowed';
  return always && !opening.isForeign ? setOpener(opening.owner, true) : announce();
}

/** @param {string} owner */
function countAgainstFlood(owner) {
  recent = recent.filter(({ time }) => Date.now() - time < MINUTE_MS);
  if (openings.filter((each) => each.owner === owner && each.state === 'pending').length >= MAX_PENDING_PER_OWNER) {
    throw new Refusal('rate_limited', `${MAX_PENDING_PER_OWNER} of this owner's pages already wait for the person`);
  }
  if (recent.filter((each) => each.owner === owner).length >= MAX_PER_MINUTE) {
    throw new Refusal('rate_limited', `an owner may open ${MAX_PER_MINUTE} pages a minute`);
  }
  recent.push({ owner, time: Date.now() });
}

/**
 * A tab in a window that is shared would be lent as it came to the front.
 * @param {string} url
 */
async function showToPerson(url) {
  const last = await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => undefined);
  if (last?.id === undefined || last.incognito || allGrants().some(([, grant]) => grant.window === last.id)) {
    await chrome.windows.create({ url, focused: true });
    return;
  }
  await chrome.tabs.create({ url, windowId: last.id });
  await chrome.windows.update(last.id, { focused: true });
}

/** @type {Record<string, (command: import('./commands.js').Command) => unknown>} */
export const openingCommands = {
  'opening.ask': ({ owner, params: { id, url, served } }) => {
    const site = /^https?:/.test(url) && siteOf(url);
    if (!site) throw new Refusal('invalid_params', 'Chrome does not read that as an http or https URL');
    countAgainstFlood(owner);
    const isForeign = isLoopback(site) && ownerOf(owner).remote && !served;
    const isAllowed = isThrowaway() || (openers.includes(owner) && !isForeign);
    openings.push({ id, owner, url, served, isForeign, state: isAllowed ? 'allowed' : 'pending' });
    announce();
  },
  'opening.show': ({ owner, params }) => {
    if (isPaused()) throw new Refusal('paused', 'the person paused all agents');
    const opening = openings.find(({ id }) => id === params.id);
    if (opening?.owner !== owner || opening.state !== 'allowed') {
      throw new Refusal('access_denied', 'the person has not agreed to open this');
    }
    endOpenings((each) => each === opening);
    // It is the URL that the person saw. Only the port of the owner's own server may have moved since.
    const url = new URL(opening.url);
    if (opening.served) url.port = new URL(params.url).port;
    return showToPerson(url.href);
  },
  'opening.end': ({ owner, params }) => endOpenings((each) => each.owner === owner && each.id === params.id),
};

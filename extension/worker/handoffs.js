// What agents have asked the person to do in a tab. The page only shows a banner; the answer comes
// from panels.js, which neither a page nor an agent can reach.

import { hideBanner, showBanner } from './banner.js';
import { ownerOf } from './broker-state.js';
import { announce } from './changes.js';
import { leaseOf } from './leases.js';
import { Refusal } from './refusal.js';
import { readForRun, writeForRun } from './store.js';

/** More than these would bury another owner's prompt. */
const MAX_PENDING_PER_OWNER = 5;
const MAX_ANSWER_LENGTH = 4000;
const MAX_LABEL_LENGTH = 80;

/**
 * @typedef {object} Handoff
 * @property {string} id
 * @property {string} owner
 * @property {string} name The owner's.
 * @property {number} tab
 * @property {'login' | 'confirm' | 'text' | 'pick'} kind
 * @property {string} message
 * @property {number} count
 * @property {'pending' | 'done' | 'declined'} state
 * @property {string} text
 * @property {Record<number, string[]>} picks A label for each picked element, by frame.
 * @property {boolean} [hasLeft] The sign-in has been on a site that the owner may not use.
 * @property {number} [popup] The tab where the sign-in is, if that is one of its popups.
 * @property {boolean} [returned] It ended by the person's coming back from there.
 */

/**
 * The latest of each tab.
 * @type {Map<number, Handoff>}
 */
let handoffs = new Map();

export async function loadHandoffs() {
  handoffs = new Map(await readForRun('handoffs'));
}

function changed() {
  writeForRun('handoffs', [...handoffs]);
  announce();
}

export function allHandoffs() {
  return [...handoffs.values()];
}

/** @param {number} tab */
export function pendingIn(tab) {
  const handoff = handoffs.get(tab);
  return handoff?.state === 'pending' ? handoff : undefined;
}

/**
 * A sign-in takes in the popups of its tab.
 * @param {number} tab
 * @returns {Handoff | undefined}
 */
export function signInOf(tab) {
  const [handoff, opener] = [pendingIn(tab), leaseOf(tab)?.opener];
  if (handoff?.kind === 'login') return handoff;
  return opener === undefined ? undefined : signInOf(opener);
}

/** @param {number} tab */
export function signsIn(tab) {
  return signInOf(tab) !== undefined;
}

/** @param {string} id */
export function finishSignIn(id) {
  const handoff = allHandoffs().find((other) => other.id === id && other.state === 'pending');
  if (handoff) handoff.returned = true;
  answerHandoff(id, true, '');
}

/**
 * @param {string} owner
 * @param {number} tab
 * @param {Pick<Handoff, 'id' | 'kind' | 'message' | 'count'>} request
 */
export function startHandoff(owner, tab, { id, kind, message, count }) {
  const pending = allHandoffs().filter(
    (other) => other.owner === owner && other.state === 'pending' && other.tab !== tab,
  );
  if (pending.length >= MAX_PENDING_PER_OWNER) {
    throw new Refusal('rate_limited', `${MAX_PENDING_PER_OWNER} of this owner's handoffs already wait for the person`);
  }
  handoffs.set(tab, {
    id,
    owner,
    name: ownerOf(owner).name,
    tab,
    kind,
    message,
    count,
    state: 'pending',
    text: '',
    picks: {},
  });
  changed();
  paint(tab);
}

/**
 * Shows or hides a tab's banner, as its handoff stands. Each new document needs it again.
 * @param {number} tabId
 * @param {number} [frameId]
 */
export function paint(tabId, frameId) {
  const handoff = pendingIn(tabId);
  const target = frameId === undefined ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] };
  const script = handoff
    ? chrome.scripting.executeScript({ target, injectImmediately: true, func: showBanner, args: [handoff] })
    : chrome.scripting.executeScript({ target, injectImmediately: true, func: hideBanner });
  // Chrome's own pages take no banner, and the panels still show the handoff.
  script.catch(() => {});
}

/**
 * @param {number} tab
 * @param {number} frame 0 for the main frame, whose new document takes every frame's picks with it.
 */
export function noteNewDocument(tab, frame) {
  const handoff = pendingIn(tab);
  if (!handoff) return;
  if (frame === 0) handoff.picks = {};
  else delete handoff.picks[frame];
  changed();
  paint(tab, frame);
}

/**
 * Takes a frame's word for what is picked in it. That only fills in the panel's list.
 * @param {any} message
 * @param {chrome.runtime.MessageSender} sender
 */
export function notePicks(message, { tab, frameId = 0 }) {
  const handoff = pendingIn(tab?.id ?? -1);
  if (!handoff || handoff.id !== message?.handoff || !Array.isArray(message.labels)) return;
  const labels = /** @type {unknown[]} */ (message.labels).slice(0, handoff.count);
  handoff.picks[frameId] = labels.map((label) => String(label).slice(0, MAX_LABEL_LENGTH));
  changed();
}

/**
 * @param {string} id
 * @param {boolean} done
 * @param {string} text
 */
export function answerHandoff(id, done, text) {
  const handoff = allHandoffs().find((other) => other.id === id && other.state === 'pending');
  if (!handoff) return;
  handoff.state = done ? 'done' : 'declined';
  handoff.text = done ? text.slice(0, MAX_ANSWER_LENGTH) : '';
  changed();
  paint(handoff.tab);
}

/** @param {(handoff: Handoff) => boolean} isOver */
export function endHandoffs(isOver) {
  const over = allHandoffs().filter(isOver);
  for (const { tab } of over) {
    handoffs.delete(tab);
    paint(tab);
  }
  if (over.length) changed();
}

export function endOrphanedHandoffs() {
  endHandoffs(({ owner, tab }) => leaseOf(tab)?.owner !== owner);
}

// Watches a document from the start of an action, for what that opens or sets going. A page that stays
// as it was costs no search and no further call: see `tabwire.stirred`.

import { errorOverlay } from '../dev-server.js';
import { rootsIn } from '../dom.js';
import { textOf } from '../read/text.js';
import { holdDownloadedBlobs } from './blobs.js';
import { candidatesIn, kindOf, newSurfaces, shownAmong } from './surfaces.js';
import { framesAsked, frameWithin, timersSet } from './timers.js';

/** How long after its start an action may still be what opened something. */
const LATE_MS = 10_000;
/** A late toast is looked for this long after a change, and so seen before it goes. */
const LATE_LOOK_MS = 200;
const MAX_UNTOLD = 10;
/** Longer than the usual debounce. */
const DEBOUNCE_MS = 700;
/** A change sooner than this is the input's own, and no sign that a debounce has ended. */
const PROMPT_MS = 100;
const QUIET_MS = 100;
/** An animation that lasts longer is decoration. */
const MAX_ANIMATION_MS = 1000;

const CHANGES = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ['class', 'style', 'open', 'hidden', 'role', 'aria-hidden', 'aria-expanded', 'data-state'],
};

/** @type {Element[]} */
let candidates = [];
/** @type {import('../dom.js').Root[]} */
let roots = [];
/** @type {Map<Element, string>} */
let shown = new Map();
/** @type {Map<Element, string>} What has opened and is not yet reported, with its text at the time. */
const untold = new Map();
let hasChanged = true;
let hadOverlay = false;
let began = { at: -Infinity, timers: 0, frames: 0 };

// It hears of the first change only, so that a busy page pays for no more.
const observer = new MutationObserver(() => {
  hasChanged = true;
  observer.disconnect();
  if (isWatching()) AbortSignal.timeout(LATE_LOOK_MS).addEventListener('abort', () => isWatching() && look());
});

// Every action loads this module before it sends input.
holdDownloadedBlobs();

function isWatching() {
  return performance.now() - began.at < LATE_MS;
}

function look() {
  if (hasChanged || observer.takeRecords().length > 0) {
    hasChanged = false;
    roots = rootsIn();
    candidates = candidatesIn(roots);
    for (const root of roots) observer.observe(root, CHANGES);
  }
  const now = shownAmong(candidates);
  for (const surface of newSurfaces(shown, now)) {
    if (untold.size < MAX_UNTOLD) untold.set(surface, textOf(surface));
  }
  shown = now;
}

/** Runs before an action's first call in this document. */
export function begin() {
  look();
  untold.clear();
  hadOverlay = Boolean(errorOverlay());
  began = { at: performance.now(), timers: timersSet(), frames: framesAsked() };
  // A popover, or a menu that opens on hover, changes nothing in the tree.
  tabwire.stirred = () =>
    untold.size > 0 || (isWatching() && (hasChanged || newSurfaces(shown, shownAmong(candidates)).length > 0));
  tabwire.onRelease(stop);
}

function stop() {
  observer.disconnect();
  began.at = -Infinity;
  hasChanged = true;
}

export function hasOpened() {
  look();
  return untold.size > 0;
}

/** @returns {{surfaces: {element: Element, text: string, gone: boolean}[], overlay: boolean}} Each only once. */
export function takeOpened() {
  if (isWatching()) look();
  const surfaces = [...untold]
    .map(([element, text]) => ({ element, text, gone: !shown.has(element) }))
    .filter(({ element, gone }) => !gone || kindOf(element) === 'alert');
  untold.clear();
  const hasOverlay = Boolean(errorOverlay());
  const overlay = hasOverlay && !hadOverlay;
  hadOverlay = hasOverlay;
  return { surfaces, overlay };
}

function animates() {
  return roots.some((root) =>
    /** @type {Document} */ (root).getAnimations().some(({ effect, playState, startTime }) => {
      const isBrief = Number(effect?.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
      return playState === 'running' && isBrief && Number(startTime ?? Infinity) >= began.at - QUIET_MS;
    }),
  );
}

/**
 * Returns once what the action set going has come to rest, and at once if it set nothing going.
 * @param {number} limit In ms.
 * @param {boolean} forTimers Whether to wait out a timer that the page has set, which may be a debounce.
 */
export async function settle(limit, forTimers) {
  const start = performance.now();
  let changedAt = -Infinity;
  const changes = new MutationObserver(() => {
    changedAt = performance.now();
  });
  for (const root of roots) changes.observe(root, { ...CHANGES, attributeFilter: undefined, attributes: true });
  const isDue = forTimers && timersSet() > began.timers;
  // A reply is drawn a task or two after it has come.
  for (let frames = !forTimers || framesAsked() > began.frames ? 2 : 0; ; frames--) {
    const now = performance.now();
    const awaitsTimer = isDue && now - start < DEBOUNCE_MS && changedAt - start < PROMPT_MS;
    if (now - start >= limit || !(frames > 0 || awaitsTimer || now - changedAt < QUIET_MS || animates())) break;
    await frameWithin(QUIET_MS);
  }
  changes.disconnect();
}

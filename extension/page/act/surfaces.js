// The dialogs, menus, alerts and toasts that a document shows.

import { containsDeep, is, isVisible, parentOf, queryDeep, rectOf } from '../dom.js';

/** @typedef {'dialog' | 'menu' | 'alert'} Kind */

const DIALOGS = 'dialog,[role=dialog],[role=alertdialog],[aria-modal=true]';
const MENUS = '[role=menu],[role=listbox],[role=tooltip],[popover]';
const LIVE = '[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]';
const NAMED_AS_TOAST = '[class*=toast i],[class*=snackbar i]';
// What has no role is known by its place: fixed, at the top of the tree, where portals put it.
const PORTALS = 'body>div,body>div>div,body>div>div>div:last-child,body>section,body>aside,body>ul,body>ol';
const WITH_ROLE = `${DIALOGS},${MENUS},${LIVE},${NAMED_AS_TOAST}`;

// A page with more than this has them in a list, where they are content.
const MAX_CANDIDATES = 400;
// What is smaller is for a screen reader alone.
const MIN_SIDE = 2;

/**
 * @param {import('../dom.js').Root[]} roots
 * @returns {Element[]} What may be a surface, now or once it is shown.
 */
export function candidatesIn(roots) {
  const portals = [...Document.prototype.querySelectorAll.call(document, PORTALS)].slice(-MAX_CANDIDATES);
  const floating = portals.filter((each) => {
    const { position } = getComputedStyle(each);
    return position === 'fixed' || (position === 'absolute' && is(each, 'body>*'));
  });
  return [...new Set([...queryDeep(WITH_ROLE, roots).slice(-MAX_CANDIDATES), ...floating])];
}

/**
 * @param {Element} surface
 * @returns {Kind}
 */
export function kindOf(surface) {
  if (is(surface, DIALOGS)) return 'dialog';
  if (is(surface, MENUS)) return 'menu';
  return is(surface, `${LIVE},${NAMED_AS_TOAST}`) ? 'alert' : 'dialog';
}

/** @param {Element} surface */
export function hasRole(surface) {
  return is(surface, WITH_ROLE);
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it is transparent, or will be once its animation ends.
 */
function fadesAway(element) {
  for (const { effect } of Element.prototype.getAnimations.call(element)) {
    const last = effect instanceof KeyframeEffect && !effect.pseudoElement && effect.getKeyframes().at(-1);
    if (last && last.opacity !== undefined) return Number(last.opacity) === 0;
  }
  return getComputedStyle(element).opacity === '0';
}

/** @param {Element} element */
function isShown(element) {
  if (!isVisible(element) || is(element, '[aria-hidden=true]')) return false;
  const { width, height, left, right, top, bottom } = rectOf(element);
  let isFixed = false;
  let moves = false;
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    if (fadesAway(at)) return false;
    isFixed ||= getComputedStyle(at).position === 'fixed';
    moves ||= Element.prototype.getAnimations.call(at).length > 0;
  }
  const isAway = right <= 0 || left >= innerWidth || (isFixed && (bottom <= 0 || top >= innerHeight));
  return moves || (Math.min(width, height) >= MIN_SIDE && !isAway);
}

/**
 * @param {Element[]} candidates
 * @returns {Map<Element, string>} Those that are shown, with the text of each live region.
 */
export function shownAmong(candidates) {
  return new Map(
    candidates.filter(isShown).map((each) => [each, is(each, LIVE) ? (each.textContent ?? '').trim() : '']),
  );
}

/**
 * @param {Map<Element, string>} before
 * @param {Map<Element, string>} now
 * @returns {Element[]} What has come, or says something new. Of those inside one another, one stands for all.
 */
export function newSurfaces(before, now) {
  const isNew = (/** @type {Element} */ each) => !before.has(each);
  const fresh = [...now]
    .filter(([each, text]) => isNew(each) || !before.get(each)?.includes(text))
    .map(([each]) => each);
  // One with no role is only the wrapper of one that has a role, and an old region only holds a new alert.
  const telling = fresh.filter(
    (outer) =>
      (hasRole(outer) && isNew(outer)) ||
      !fresh.some((inner) => inner !== outer && hasRole(inner) && containsDeep(outer, inner)),
  );
  return telling.filter((inner) => !telling.some((outer) => outer !== inner && containsDeep(outer, inner)));
}

// Watches where the Tab key takes the focus. The broker presses it.

import { activeElement, attr, closestDeep, containsDeep, is, isVisible, mayEmbed, queryDeep, rectOf } from '../dom.js';
import { numberOf } from '../refs.js';
import { isDisabled } from '../states.js';
import { Findings, placeOf, scrollBack, viewport } from './findings.js';

const NATIVE = 'a[href],button,input,select,textarea,summary';
const CLICKABLE = '[onclick],[role=button],[role=link],[role=checkbox],[role=switch]';
/** Arrow keys move within these, so Tab rightly passes most of their controls. */
const COMPOSITE =
  '[role=toolbar],[role=menu],[role=menubar],[role=tablist],[role=grid],[role=tree],[role=listbox],[role=radiogroup]';
const MODAL = 'dialog:modal,[aria-modal=true]';
const CARET =
  'textarea,[contenteditable],input:not([type=checkbox],[type=radio],[type=button],[type=submit],[type=range])';
const LOOK = [
  'outline',
  'box-shadow',
  'border',
  'background',
  'color',
  'text-decoration',
  'opacity',
  'transform',
  'content',
];

/**
 * @typedef {object} Walk
 * @property {Element | null} focused
 * @property {{x: number, y: number}} scrolled
 * @property {HTMLElement[]} marks Where the walk starts and ends. The end keeps the focus out of the browser's own bars.
 * @property {Map<Element, string>} looks Of each control without the focus.
 * @property {Set<Element>} reached
 * @property {Findings} findings
 * @property {Element} [last]
 */

/** @type {Walk | undefined} */
let walk;

tabwire.onRelease(restore);

/** @param {Element} element */
function lookOf(element) {
  const styles = [element, element.parentElement, element.nextElementSibling, element.firstElementChild]
    .filter((part) => part !== null)
    .flatMap((part) => [null, '::before', '::after'].map((pseudo) => getComputedStyle(part, pseudo)));
  const drawn = (/** @type {CSSStyleDeclaration} */ style, /** @type {string} */ name) =>
    name === 'outline' && (style.outlineStyle === 'none' || style.outlineWidth === '0px')
      ? ''
      : style.getPropertyValue(name);
  return styles.map((style) => LOOK.map((name) => drawn(style, name))).join();
}

/** @param {number} tabIndex */
function mark(tabIndex) {
  const span = Object.assign(document.createElement('span'), { tabIndex });
  span.style.cssText = 'position:fixed;top:0;left:0;width:1px;height:1px;opacity:0';
  return span;
}

/**
 * @param {boolean} isMain
 * @param {number} maxStops
 */
export function begin(isMain, maxStops) {
  restore();
  const focused = activeElement();
  if (focused instanceof HTMLElement) focused.blur();
  const controls = queryDeep(`${NATIVE},[tabindex]`).filter(isVisible).slice(0, maxStops);
  const looks = new Map(controls.map((control) => [control, lookOf(control)]));
  walk = { focused, scrolled: viewport(), marks: [], looks, reached: new Set(), findings: new Findings() };
  if (!isMain) return;
  walk.marks = [mark(1), mark(0)];
  document.documentElement.prepend(walk.marks[0]);
  document.documentElement.append(walk.marks[1]);
  walk.marks[0].focus({ preventScroll: true });
}

/** Describes what has the focus, and checks it on its first visit. */
export function stop() {
  const element = activeElement();
  if (!walk || !element || is(element, 'html,body')) return { outside: true };
  if (walk.marks.some((other) => other === element)) return { end: true };
  const isFrame = mayEmbed(element);
  if (!isFrame && !walk.reached.has(element)) checkStop(walk, element);
  walk.reached.add(element);
  return { number: numberOf(element), isFrame, inModal: closestDeep(element, MODAL) !== null, ...placeOf(element) };
}

/**
 * @param {Walk} state
 * @param {Element} element
 */
function checkStop(state, element) {
  const { findings, looks, last } = state;
  const box = rectOf(element);
  const [top, left] = [box.top + scrollY, box.left + scrollX];
  const unchanged = looks.get(element) === lookOf(element) && element.getAnimations().length === 0;
  const unseen =
    !isVisible(element) ||
    top + box.height <= 0 ||
    left + box.width <= 0 ||
    !element.checkVisibility({ opacityProperty: true });
  // A styled checkbox hides its input, and shows the focus on its label.
  if (unseen && !is(element, 'input') && element.getAnimations().length === 0) findings.add('focus-hidden', element);
  else if (unchanged && !is(element, CARET)) findings.add('focus-indicator', element);
  if (closestDeep(element, '[aria-hidden=true]')) findings.add('focus-aria-hidden', element);
  const index = Number(attr(element, 'tabindex'));
  if (index > 0) findings.add('tabindex-positive', element, `tabindex=${index}`);
  // Only siblings are compared: between columns and fixed bars, going up is usual.
  const follows = last && last.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  if (follows && !unseen && last.parentElement === element.parentElement) {
    const before = rectOf(last);
    const backwards =
      getComputedStyle(element).direction === 'rtl' ? box.left >= before.right : box.right <= before.left;
    const above = box.bottom <= before.top && box.left < before.right;
    if (above || (backwards && Math.abs(box.top - before.top) < 1)) findings.add('focus-order', element);
  }
  state.last = unseen ? undefined : element;
}

/** Moves the walk past the frame that has the focus, so that a forbidden site gets no keys. */
export function skipFrame() {
  const past = mark(-1);
  activeElement()?.after(past);
  walk?.marks.push(past);
  past.focus({ preventScroll: true });
}

/** @param {boolean} complete Whether the walk went through the whole page. */
export function finish(complete) {
  if (!walk) return [];
  const { findings, reached } = walk;
  const served = (/** @type {Element} */ control) =>
    reached.has(control) || [...reached].some((other) => containsDeep(control, other) || containsDeep(other, control));
  if (complete && !queryDeep(MODAL).some(isVisible)) {
    for (const control of queryDeep(`${CLICKABLE},${NATIVE}`)) {
      const exempt =
        is(control, 'input[type=radio],label,body') || closestDeep(control, `${COMPOSITE},[inert],[aria-hidden=true]`);
      if (!exempt && isVisible(control) && !isDisabled(control) && !served(control))
        findings.add('unreachable', control);
    }
  }
  restore();
  return findings.list;
}

export function restore() {
  if (!walk) return;
  const now = activeElement();
  if (now instanceof HTMLElement) now.blur();
  for (const span of walk.marks) span.remove();
  if (walk.marks.length > 0 && walk.focused instanceof HTMLElement) walk.focused.focus({ preventScroll: true });
  scrollBack(walk.scrolled);
  walk = undefined;
}

// What the outline needs to know about each element. Each is asked once, however often the page is walked.

import { attr, is, isVisible, setOf, tagOf } from '../dom.js';
import { nameOf } from '../names.js';
import { CONTROL_ROLES, roleOf } from '../roles.js';
import { isRendered, isShownFrame, shownChildren } from '../shown.js';
import { DRAGGABLE } from './clues.js';
import { takesClicks } from './listeners.js';
import { notableElements } from './repetition.js';

/**
 * @typedef {object} Facts
 * @property {string} role The role that its line shows; empty if it gets no line.
 * @property {string} name
 * @property {boolean} control
 * @property {boolean} pointer Whether the cursor over it invites a click or a drag.
 * @property {string} display
 * @property {Node[]} items Its shown children, without blank text.
 * @property {Set<number>} spaced The indexes of the items that white space precedes.
 * @property {Element} [standsFor] The hidden field of which it is the label.
 * @property {boolean} [mute] Its text is already the name of a field.
 */

// Roles that add nothing to their text.
const PLAIN =
  setOf(`caption code definition deletion document emphasis insertion mark paragraph rowgroup separator strong
  subscript superscript term time`);
// Roles that are worth a line only with a name.
const NEED_NAME = setOf('figure group img list region');
const CELLS = setOf('cell gridcell columnheader rowheader');
const INVITES_CLICKS = '[onclick],[onmousedown],[onpointerdown],[ondblclick],[jsaction*="click:"]';
const INVITING_CURSORS = setOf('pointer grab move col-resize row-resize ew-resize ns-resize nwse-resize se-resize');
// Less than this is a rounding error and not content to scroll to.
const MIN_OVERFLOW = 8;
const MIN_PICTURE_SIDE = 48;

export class Survey {
  /** @type {Map<Element, Facts>} */
  #facts = new Map();
  /** @type {Set<Node> | undefined} */
  #notable;

  /** @param {Element} [omitted] One that is told of apart from the outline. */
  constructor(omitted) {
    const nothing = { role: '', name: '', control: false, pointer: false, display: 'block', items: [] };
    if (omitted) this.#facts.set(omitted, { ...nothing, spaced: new Set() });
  }

  notable = () => {
    this.#notable ??= notableElements();
    return this.#notable;
  };

  /**
   * @param {Element} element
   * @param {boolean} underPointer Whether its parent has an inviting cursor, which children inherit.
   * @returns {Facts}
   */
  of(element, underPointer) {
    let facts = this.#facts.get(element);
    if (!facts) {
      facts = examine(element, underPointer);
      this.#facts.set(element, facts);
    }
    return facts;
  }
}

/**
 * @param {Element} element
 * @param {boolean} underPointer
 * @returns {Facts}
 */
function examine(element, underPointer) {
  const style = getComputedStyle(element);
  const pointer = INVITING_CURSORS.has(style.cursor);
  const facts = { role: '', name: '', control: false, pointer, display: style.display, ...itemsOf(element, style) };
  if (style.visibility !== 'visible') return facts;
  if (element instanceof HTMLLabelElement && element.control) return { ...facts, ...labelFacts(element.control) };

  const role = roleOf(element);
  if (CONTROL_ROLES.has(role)) return { ...facts, role, name: nameOf(element, role), control: true };
  const isPage = is(element, 'html,body');
  const control = !isPage && role !== 'iframe' && ((pointer && !underPointer) || invitesClicks(element, role));
  if (role === 'row') return { ...facts, role, control };
  if (CELLS.has(role))
    return { ...facts, role: control ? role : '', name: control ? nameOf(element, role) : '', control };
  if (role === 'iframe' && !isShownFrame(element)) return facts;
  const mayBeNamed = control || (role && !PLAIN.has(role));
  const name = mayBeNamed ? nameOf(element, role) : '';
  if (role && !PLAIN.has(role) && (name || !NEED_NAME.has(role) || isPicture(element)))
    return { ...facts, role, name, control };
  if (control) return { ...facts, role: 'clickable', name, control };
  return !isPage && scrolls(element, style) ? { ...facts, role: 'scrollable' } : facts;
}

/** @param {Element} element One with no name may still be what the task is about, unless it is an icon. */
function isPicture(element) {
  return element instanceof HTMLImageElement && Math.min(element.width, element.height) >= MIN_PICTURE_SIDE;
}

/**
 * @param {HTMLElement} field
 * @returns {Partial<Facts>}
 */
function labelFacts(field) {
  if (isShownField(field)) return { mute: !is(field, '[aria-label],[aria-labelledby]') };
  if (!is(field, '[type=checkbox],[type=radio]')) return {};
  return { role: roleOf(field), name: nameOf(field), control: true, standsFor: field };
}

/**
 * @param {Element} field
 * @returns {boolean} A file input counts even when hidden, since `upload` takes it.
 */
function isShownField(field) {
  return is(field, 'input[type=file]') || isVisible(field);
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {boolean}
 */
function invitesClicks(element, role) {
  if (is(element, `${INVITES_CLICKS},${DRAGGABLE}`) || takesClicks(element)) return true;
  const tabindex = attr(element, 'tabindex');
  if (role === 'gridcell') return tabindex !== null;
  return (
    !role &&
    tabindex !== null &&
    Number(tabindex) >= 0 &&
    tagOf(element) !== 'pre' &&
    !scrolls(element, getComputedStyle(element))
  );
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
function scrolls(element, style) {
  const { overflowY } = style;
  return (overflowY === 'auto' || overflowY === 'scroll') && element.scrollHeight > element.clientHeight + MIN_OVERFLOW;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {{items: Node[], spaced: Set<number>}}
 */
function itemsOf(element, style) {
  /** @type {Node[]} */
  const items = [];
  const spaced = new Set();
  for (const child of shownChildren(element, style)) {
    if (child instanceof Text) {
      if (/\S/.test(child.data)) items.push(child);
      else if (child.data) spaced.add(items.length);
    } else if (child instanceof Element && isListed(child)) {
      items.push(child);
    }
  }
  return { items, spaced };
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isListed(element) {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return true;
    // A box shrunk to nothing is worked through its label.
    if ((element.type === 'checkbox' || element.type === 'radio') && !isVisible(element) && element.labels?.length)
      return false;
  }
  return isRendered(element) && !is(element, '[aria-hidden=true],[inert]');
}

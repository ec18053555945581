// Follows the list items that hold numbered elements, since a list may give an item's elements to another.

import { attr, closestDeep, is, parentOf, tagOf } from '../dom.js';
import { collapse } from '../strings.js';
import { findReused } from './reuse.js';

const ITEMS = 'tr,li,article,[role=row],[role=listitem],[role=option],[role=treeitem],[role=article],[role=tab]';
const KEYS = ['aria-rowindex', 'aria-posinset', 'data-index', 'data-id', 'data-key', 'row-id'];
/** What is typed into these, or never drawn, is no part of what an item is. */
const SILENT = 'textarea,select,script,style,[contenteditable]';
const MAX_TEXT_LENGTH = 200;
/** How far above a control its item may be, where nothing marks one. */
const MAX_LEVELS = 3;
const MAX_COMPARED = 2000;

/** @typedef {{element: Element, list: List, text: string, key: string, toggled: boolean, acted?: boolean, successor?: string}} Item */
/** @typedef {{parent: Element, items: Map<Element, Item>, size: number, checked: number}} List */

/** @type {WeakMap<Element, List>} */
const lists = new WeakMap();
/** The page stands still during one run of script, so each list is compared once in each. */
let run = 0;
let isRunning = false;

function thisRun() {
  if (!isRunning) {
    isRunning = true;
    run++;
    queueMicrotask(() => {
      isRunning = false;
    });
  }
  return run;
}

/** @param {Element} element */
function textOf(element) {
  const walker = Document.prototype.createTreeWalker.call(document, element, NodeFilter.SHOW_TEXT);
  let text = '';
  while (text.length < MAX_TEXT_LENGTH && walker.nextNode()) {
    const { data, parentElement } = /** @type {Text} */ (walker.currentNode);
    if (data.trim() && parentElement && !is(parentElement, SILENT)) text += ` ${data.trim()}`;
  }
  return collapse(text.slice(0, MAX_TEXT_LENGTH));
}

/** @param {Element} element A virtual list moves the element that it reuses. */
function keyOf(element) {
  const place = /(?:^|[ ;])(?:top|transform):[^;]*/.exec(attr(element, 'style') ?? '');
  return [...KEYS.map((name) => attr(element, name)), place].join();
}

/** @param {Element} element */
function itemAround(element) {
  const marked = closestDeep(element, ITEMS);
  if (marked) return marked;
  let item = element;
  for (let level = 0, at = parentOf(element); level < MAX_LEVELS && at && !is(at, 'form,body,html'); level++) {
    const [tag, look] = [tagOf(at), attr(at, 'class')?.split(' ')[0]];
    const isAlike = (/** @type {Element | null} */ other) =>
      other instanceof Element && tagOf(other) === tag && attr(other, 'class')?.split(' ')[0] === look;
    if (isAlike(at.nextElementSibling) || isAlike(at.previousElementSibling)) item = at;
    at = parentOf(at);
  }
  return item;
}

/** @param {List} list */
function compare(list) {
  if (list.checked === thisRun()) return;
  list.checked = run;
  for (const element of list.items.keys()) if (element.parentElement !== list.parent) list.items.delete(element);
  const items = [...list.items.values()];
  const children = childrenOf(list.parent);
  const seen = items.map(({ element, text, key, toggled, acted }) => ({
    before: text,
    now: textOf(element),
    rekeyed: key !== keyOf(element),
    toggled,
    isLoneRow: children.length === 1 && !acted && is(element, 'tr,li,[role=row],[role=listitem]'),
  }));
  const isResized = children.length !== list.size;
  list.size = children.length;
  if (seen.every(({ before, now }) => before === now)) return;
  const present = [...children].slice(0, MAX_COMPARED).map(textOf);
  // An element that stands alone is an item only if the page says so.
  const isList = present.length > 1 || is(items[0].element, ITEMS);
  for (const [at, isReused] of findReused(seen, present, isResized).entries()) {
    const item = items[at];
    if (isReused && isList) {
      item.successor = seen[at].now;
      list.items.delete(item.element);
    } else {
      item.toggled &&= item.text === seen[at].now;
      Object.assign(item, { text: seen[at].now, key: keyOf(item.element) });
    }
  }
}

/**
 * @param {Element} parent A form's field may be named "children".
 * @returns {HTMLCollection}
 */
function childrenOf(parent) {
  return Reflect.get(Element.prototype, 'children', parent);
}

/**
 * @param {Element} element
 * @returns {Item | undefined}
 */
export function itemOf(element) {
  const around = itemAround(element);
  const parent = around.parentElement;
  if (!(parent instanceof Element)) return undefined;
  // Of the elements that stand by themselves, only controls with a label can be a list's items.
  if (around === element && !is(element, `${ITEMS},a,button,[role=button],[onclick],[class]`)) return undefined;
  const list = lists.get(parent) ?? { parent, items: new Map(), size: childrenOf(parent).length, checked: thisRun() };
  lists.set(parent, list);
  compare(list);
  const item = list.items.get(around) ?? {
    element: around,
    list,
    text: textOf(around),
    key: keyOf(around),
    toggled: false,
  };
  list.items.set(around, item);
  return item;
}

/**
 * @param {Item} item
 * @returns {string | undefined} The text of the item that has its elements now, if another has.
 */
export function successorOf(item) {
  if (item.successor === undefined) compare(item.list);
  return item.successor;
}

/** @param {Element} element The agent is about to act on it. */
export function noteAction(element) {
  const item = itemOf(element);
  if (item) Object.assign(item, { toggled: item.text === textOf(element), acted: true });
}

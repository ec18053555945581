// Elements are numbered per document. A number leaves the page inside a marker, anywhere in any
// string, and the broker swaps each marker for the calling session's ref, such as e7. The marker
// holds a key that only this isolated world knows, so a page's text cannot forge one.

import { Fault } from './fault.js';
import { itemOf, successorOf } from './refs/items.js';
import { quote } from './strings.js';

const MAX_ECHOED = 60;

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
/** @type {WeakMap<Element, Map<number, import('./refs/items.js').Item | undefined>>} */
const items = new WeakMap();
/** How many of an element's earlier numbers can still say what they stood for. */
const MAX_REUSES = 8;
/** @type {FinalizationRegistry<number>} */
const forget = new FinalizationRegistry((number) => elements.delete(number));
let lastNumber = 0;

/** How many refs can be recovered after their element is gone; the oldest are forgotten first. */
const MAX_IDENTITIES = 20000;
/** @type {Map<number, {role: string, name: string}>} */
const identities = new Map();

/**
 * The element's number in this document. It is never given to another, and changes only when a list gives the element to another item.
 * @param {Element} element
 * @returns {number}
 */
export function numberOf(element) {
  let number = numbers.get(element);
  const item = number && items.get(element)?.get(number);
  if (number === undefined || (item && successorOf(item) !== undefined)) {
    number = ++lastNumber;
    const held = [...(items.get(element) ?? [])].slice(-MAX_REUSES);
    items.set(element, new Map([...held, [number, itemOf(element)]]));
    numbers.set(element, number);
    elements.set(number, new WeakRef(element));
    forget.register(element, number);
  }
  return number;
}

/**
 * The marker that becomes the element's ref. Never cut a string in the middle of one.
 * @param {Element} element
 * @param {string} [role] With its full name, what finds the element again after a re-render.
 * @param {string} [name]
 * @returns {string}
 */
export function refOf(element, role, name) {
  const number = numberOf(element);
  if (role && name) {
    identities.set(number, { role, name });
    if (identities.size > MAX_IDENTITIES) identities.delete(identities.keys().next().value ?? 0);
  }
  return `@${tabwire.key}:${number};`;
}

/** @param {number} number */
export function identityOf(number) {
  return identities.get(number);
}

/**
 * @param {number} number
 * @returns {Element}
 */
export function elementOf(number) {
  const element = elements.get(number)?.deref();
  if (!element?.isConnected) throw new Fault('stale_ref', 'the element has left the page');
  return element;
}

/**
 * @param {number} number Of a ref that an agent gave.
 * @returns {Element} If it still stands for what the agent saw.
 */
export function sameElementOf(number) {
  const element = elementOf(number);
  const item = items.get(element)?.get(number);
  const successor = item && successorOf(item);
  if (successor === undefined && numbers.get(element) === number) return element;
  const change =
    item && successor !== undefined ? `: ${quote(item.text, MAX_ECHOED)} became ${quote(successor, MAX_ECHOED)}` : '';
  throw new Fault('stale_ref', `the page has given its element to another item${change}`);
}

/** @param {Element} element */
export function hasNumber(element) {
  return numbers.has(element);
}

/** @param {number[]} embedders */
export function windowsOf(embedders) {
  return embedders.map((number) => /** @type {HTMLIFrameElement} */ (elements.get(number)?.deref())?.contentWindow);
}

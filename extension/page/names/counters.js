// CSS counters. No API gives their values, so they are counted again from the computed styles.

import { attr, childrenOf, pageRoot, tagOf } from '../dom.js';
import { forTheMoment } from './moment.js';

/**
 * @typedef {object} Counter
 * @property {string} name
 * @property {number} value
 * @property {number} step What a list item adds to it.
 * @property {Element | null} parent That of the box which made it, whose later children all see it.
 */

/** Counting reads three styles of each element. Past this many, a counter is left out of the name. */
const MAX_COUNTED = 5000;
const ALPHABET_LENGTH = 26;
const MAX_ROMAN = 3999;
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

const countAll = forTheMoment((/** @type {Element} */ root) => {
  /** @type {Record<string, Map<Element, Counter[]>>} */
  const found = { '::before': new Map(), '::after': new Map() };
  let counted = 0;

  /** @type {(element: Element, pseudo: string, counters: Counter[]) => void} */
  const visitPseudo = (element, pseudo, counters) => {
    if (counted > MAX_COUNTED) return;
    const style = getComputedStyle(element, pseudo);
    if (style.content === 'none' || style.display === 'none') return;
    count(counters, element, style);
    if (style.content.includes('counter'))
      found[pseudo].set(
        element,
        counters.map((counter) => ({ ...counter })),
      );
  };
  /** @type {(element: Element, parent: Element | null, counters: Counter[]) => void} */
  const visit = (element, parent, counters) => {
    if (++counted > MAX_COUNTED) return;
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    const inner = style.display === 'contents' ? [...counters] : count(counters, parent, style, element);
    visitPseudo(element, '::before', inner);
    for (const child of childrenOf(element)) if (child instanceof Element) visit(child, element, inner);
    visitPseudo(element, '::after', inner);
  };
  visit(root, null, []);
  return found;
});

/**
 * Applies one box's resets, increments and sets.
 * @param {Counter[]} counters Those that it shares with its later siblings, the outermost first.
 * @param {Element | null} parent
 * @param {CSSStyleDeclaration} style
 * @param {Element} [element] Unless the box is a pseudo-element's.
 * @returns {Counter[]} Those that its content sees.
 */
function count(counters, parent, style, element) {
  /** @type {Counter[]} */
  const nested = [];
  /** @type {(name: string) => Counter | undefined} */
  const innermost = (name) => [...counters, ...nested].findLast((counter) => counter.name === name);
  /** @type {(name: string, value?: number, step?: number) => Counter} */
  const reset = (name, value = 0, step = 1) => {
    const outer = innermost(name);
    if (outer?.parent === parent) return Object.assign(outer, { value, step });
    const counter = { name, value, step, parent };
    // Later siblings go on with the outer counter, where there is one.
    (outer && element ? nested : counters).push(counter);
    return counter;
  };
  const counterOf = (/** @type {string} */ name) => innermost(name) ?? reset(name);

  if (element instanceof HTMLOListElement) {
    const step = element.reversed ? -1 : 1;
    const start = element.reversed && attr(element, 'start') === null ? element.childElementCount : element.start;
    reset('list-item', start - step, step);
  } else if (element && /^(ul|menu)$/.test(tagOf(element))) {
    reset('list-item');
  }
  for (const [name, value] of pairsOf(style.counterReset)) reset(name, value);
  const increments = pairsOf(style.counterIncrement);
  if (style.display.includes('list-item') && !increments.some(([name]) => name === 'list-item'))
    increments.push(['list-item', counterOf('list-item').step]);
  for (const [name, value] of increments) counterOf(name).value += value;
  if (element instanceof HTMLLIElement && attr(element, 'value')) counterOf('list-item').value = element.value;
  for (const [name, value] of pairsOf(style.counterSet)) counterOf(name).value = value;
  return [...counters, ...nested];
}

/**
 * @param {string} list Such as "step 1 part 0", or "none".
 * @returns {[string, number][]}
 */
function pairsOf(list) {
  return [...list.matchAll(/(\S+) (-?\d+)/g)].map(([, name, value]) => [name, Number(value)]);
}

/**
 * @param {Element} element
 * @param {string} pseudo
 * @param {string} call A computed counter() or counters() of its content.
 * @returns {string} With the separator's CSS escapes left in.
 */
export function counterText(element, pseudo, call) {
  const [, name, separator, style = ''] = /\(([^,)]+)(?:, "((?:[^"\\]|\\.)*)")?(?:, ([\w-]+))?/.exec(call) ?? [];
  const counters = countAll(pageRoot())[pseudo].get(element);
  if (!counters) return '';
  const values = counters.filter((counter) => counter.name === name).map((counter) => counter.value);
  if (values.length === 0) values.push(0);
  return (separator === undefined ? values.slice(-1) : values).map((value) => numeral(value, style)).join(separator);
}

/**
 * @param {number} value
 * @param {string} style
 * @returns {string} In decimal, for any style but the Latin ones.
 */
function numeral(value, style) {
  if (style === 'none') return '';
  if (style === 'decimal-leading-zero') return String(value).padStart(2, '0');
  let text = '';
  let rest = value;
  if (/^(lower|upper)-roman$/.test(style) && value <= MAX_ROMAN) {
    for (const [letters, worth] of ROMAN) for (; rest >= worth; rest -= worth) text += letters;
  } else if (/^(lower|upper)-(alpha|latin)$/.test(style)) {
    for (; rest > 0; rest = Math.floor((rest - 1) / ALPHABET_LENGTH))
      text = String.fromCharCode('a'.charCodeAt(0) + ((rest - 1) % ALPHABET_LENGTH)) + text;
  }
  return (style.startsWith('upper') ? text.toUpperCase() : text) || String(value);
}

// From what a caller named to one element. A function that acts on a target takes a Query first.

import { describe } from './describe.js';
import { closestDeep, containsDeep, is, parentOf } from './dom.js';
import { Fault } from './fault.js';
import { preferVisible } from './locate/words.js';
import { locate } from './locate.js';
import { textOf } from './read/text.js';
import { elementOf, identityOf, numberOf, sameElementOf } from './refs.js';
import { quote } from './strings.js';

const MAX_LISTED = 8;
const MAX_ECHOED = 80;

/**
 * @typedef {object} Query
 * @property {number} [number] A ref's number in this document.
 * @property {boolean} [given] The agent gave the ref, so it must still stand for what the agent saw.
 * @property {boolean} [recover]
 * @property {string} [target] What locate takes. With a number, it is looked for inside that element.
 * @property {number} [nth]
 */

/**
 * @param {Query} query
 * @param {import('./dom.js').Root[]} [roots] The document's, where the caller already has them.
 * @returns {Element}
 */
export function resolve({ number, given, recover, target = '', nth }, roots) {
  const byRef = recover ? recovered : given ? sameElementOf : elementOf;
  const scope = number === undefined ? undefined : byRef(number);
  if (scope && !target) return scope;
  const located = locate(target, scope, scope ? undefined : roots);
  const matches = nth === undefined ? preferVisible(located) : located;
  const element = matches.at(nth ?? 0);
  if (!element) {
    const reason = matches.length ? `only ${matches.length} elements match` : 'nothing matches';
    throw new Fault('not_found', `${reason} ${quote(target, MAX_ECHOED)}`);
  }
  if (nth === undefined && matches.length > 1) throw ambiguity(quote(target, MAX_ECHOED), matches);
  return element;
}

/**
 * @param {Query} query
 * @returns {{number: number, label: string}}
 */
export function identify(query) {
  const element = resolve(query);
  return { number: numberOf(element), label: describe(element) };
}

/**
 * @param {string} what
 * @param {Element[]} matches
 */
function ambiguity(what, matches) {
  const listed = matches.slice(0, MAX_LISTED).map((match) => describe(match) + surroundingsOf(match, matches));
  if (matches.length > MAX_LISTED) listed.push('…');
  return new Fault('ambiguous', `${matches.length} elements match ${what}: ${listed.join(', ')}`);
}

/**
 * @param {Element} match
 * @param {Element[]} matches
 * @returns {string} The dialog, or the row or card, that tells it from the others.
 */
function surroundingsOf(match, matches) {
  const isOwn = (/** @type {Element} */ around) =>
    !is(around, 'html,body') && !matches.some((other) => other !== match && containsDeep(around, other));
  const dialog = closestDeep(match, 'dialog,[role=dialog],[role=alertdialog]');
  if (dialog && dialog !== match && isOwn(dialog)) return ` in ${describe(dialog)}`;
  let around = match;
  for (let above = parentOf(match); above && isOwn(above); above = parentOf(above)) around = above;
  const text = textOf(around);
  return text === textOf(match) ? '' : ` in ${quote(text, MAX_ECHOED)}`;
}

/** @param {number} number */
function recovered(number) {
  try {
    return sameElementOf(number);
  } catch (stale) {
    const identity = identityOf(number);
    if (!identity) throw stale;
    const target = `role=${identity.role}[name=${JSON.stringify(identity.name)}]`;
    const matches = locate(target);
    if (matches.length > 1)
      throw ambiguity(`the lost ref's ${identity.role} ${quote(identity.name, MAX_ECHOED)}`, matches);
    if (matches.length === 0) throw stale;
    return matches[0];
  }
}

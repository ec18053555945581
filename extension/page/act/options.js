// The options of a native select, and of a list that a script draws.

import { describe } from '../describe.js';
import {
  activeElement,
  attr,
  closestDeep,
  containsDeep,
  is,
  isVisible,
  queryDeep,
  referencedBy,
  rootsIn,
} from '../dom.js';
import { Fault } from '../fault.js';
import { contentName, nameOf } from '../names.js';
import { numberOf } from '../refs.js';
import { isSecret, shownValue } from '../secrets.js';
import { checkedOf, expandedOf, isDisabled, selectedOf } from '../states.js';
import { collapse, quote } from '../strings.js';
import { resolve } from '../target.js';
import { ready } from './aim.js';
import { announceChange, fieldOf, makeWay } from './field.js';
import { textAround } from './held.js';
import { containerOf } from './scroll.js';
import { nextFrame } from './stillness.js';

const OPTIONS = '[role=option],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem]';
const MAX_LISTED = 20;
const MAX_NAME_LENGTH = 60;
/** A drawn list's entries, where it marks none as options. */
const ENTRIES = 'li,a,button,[role=menuitem],[data-value],[onclick]';

/** @param {Element} option */
function labelOf(option) {
  return collapse(option instanceof HTMLOptionElement ? option.label : nameOf(option) || contentName(option));
}

/**
 * Only a whole label or value counts: "Male" is part of "Female".
 * @template {Element} T
 * @param {T[]} options
 * @param {string} wanted
 * @returns {T | undefined}
 */
function match(options, wanted) {
  const valueIn = (/** @type {T} */ option) => attr(option, 'value') ?? attr(option, 'data-value');
  const folded = collapse(wanted).toLowerCase();
  /** @type {((option: T) => boolean)[]} */
  const ways = [
    (option) => labelOf(option) === wanted,
    (option) => valueIn(option) === wanted,
    (option) => labelOf(option).toLowerCase() === folded || valueIn(option)?.toLowerCase() === folded,
  ];
  const matches = options.filter(ways.find((way) => options.some(way)) ?? (() => false));
  // A list may repeat its most used entries at the top.
  const meaningOf = (/** @type {T} */ option) => valueIn(option) ?? groupOf(option);
  if (new Set(matches.map(meaningOf)).size < 2) return matches[0];
  const listed = matches.slice(0, MAX_LISTED).map((option) => {
    const choice =
      valueIn(option) === null ? describe(option) : `value ${quote(valueIn(option) ?? '', MAX_NAME_LENGTH)}`;
    return groupOf(option) ? `${choice} in ${quote(groupOf(option), MAX_NAME_LENGTH)}` : choice;
  });
  const hint = 'Give the value of the one that you mean, or click its ref.';
  throw new Fault('ambiguous', `${matches.length} options have that label: ${listed.join(', ')}`, hint);
}

/** @param {Element} option */
function groupOf(option) {
  const group = closestDeep(option, 'optgroup,[role=group]');
  return group ? nameOf(group) : '';
}

/**
 * @param {Element} control
 * @param {Element[]} options
 * @param {string} wanted
 */
function missing(control, options, wanted) {
  const listed = options.slice(0, MAX_LISTED).map((option) => quote(labelOf(option), MAX_NAME_LENGTH));
  if (options.length > MAX_LISTED) listed.push(`and ${options.length - MAX_LISTED} more`);
  const which = isSecret(control) ? 'such option' : `option ${quote(wanted, MAX_NAME_LENGTH)}`;
  const hint = listed.length > 0 ? '' : 'Check the spelling, and whether it depends on another field.';
  const offered = listed.join(', ') || 'none';
  return new Fault('option_not_found', `${describe(control)} has no ${which}; it has ${offered}`, hint);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} wanted
 */
function nativeOptions(select, wanted) {
  if (wanted.length > 1 && !select.multiple) throw new Fault('invalid_params', `${describe(select)} takes one option`);
  return wanted.map((name) => {
    const option = match([...select.options], name);
    if (!option) throw missing(select, [...select.options], name);
    if (is(option, ':disabled')) throw new Fault('disabled', `that option of ${describe(select)} is disabled`);
    return option;
  });
}

/**
 * A native select's list is outside the page, where no click reaches. So it is moved to the option
 * beside the wanted one, and the broker presses an arrow key, which makes a trusted change.
 * @param {HTMLSelectElement} select
 * @param {string} wanted
 * @returns {string | undefined} That key, unless the select is no menu or already holds the option.
 */
export function arrowTo(select, wanted) {
  const [option] = nativeOptions(select, [wanted]);
  const isMenu = !select.multiple && select.size <= 1 && getComputedStyle(select).appearance !== 'base-select';
  if (!isMenu || option.selected || attr(select, 'aria-hidden') === 'true') return undefined;
  return option.index > 0 ? 'ArrowDown' : 'ArrowUp';
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} wanted
 */
export function standBeside(select, wanted) {
  const option = match([...select.options], wanted);
  if (option) select.selectedIndex = option.index > 0 ? option.index - 1 : 1;
}

/**
 * @param {import('../target.js').Query} query
 * @param {string[]} wanted
 * @param {boolean} arrowsSelect False on macOS, where an arrow key opens the list.
 */
export async function beginSelect(query, wanted, arrowsSelect) {
  makeWay();
  const control = fieldOf(resolve(query));
  const begun = {
    number: numberOf(control),
    label: describe(control),
    native: control instanceof HTMLSelectElement,
    key: '',
  };
  if (!(control instanceof HTMLSelectElement)) return begun;
  if (isDisabled(control)) throw new Fault('disabled', `${begun.label} is disabled`);
  nativeOptions(control, wanted);
  // A select that a widget has replaced is hidden, and the widget follows its change event.
  if (!isVisible(control) || attr(control, 'aria-hidden') === 'true') return begun;
  await ready(control, { loosely: true });
  control.focus({ preventScroll: true });
  if (arrowsSelect && activeElement() === control) begun.key = arrowTo(control, wanted[0]) ?? '';
  if (begun.key) standBeside(control, wanted[0]);
  return begun;
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} wanted
 * @returns {{value: string, differs: boolean, lost: boolean}}
 */
export function readSelect(select, wanted) {
  const chosen = wanted.map((name) => match([...select.options], name));
  const isSet =
    chosen.every(Boolean) && [...select.options].every((option) => option.selected === chosen.includes(option));
  return { value: shownValue(select), differs: !isSet, lost: !isSet };
}

/**
 * Sets what no key has set.
 * @param {HTMLSelectElement} select
 * @param {string[]} wanted
 */
export function setOptions(select, wanted) {
  const chosen = wanted.map((name) => match([...select.options], name));
  if (!chosen.every(Boolean) || !readSelect(select, wanted).differs) return;
  for (const option of select.options) option.selected = chosen.includes(option);
  announceChange(select);
}

/**
 * @param {import('../target.js').Query} query
 * @param {string[]} wanted
 */
export async function finishSelect(query, wanted) {
  const select = /** @type {HTMLSelectElement} */ (resolve(query));
  setOptions(select, wanted);
  // A framework puts its own value back in a microtask.
  await Promise.resolve();
  return readSelect(select, wanted);
}

/**
 * @param {Element} control
 * @returns {Element[]} The options on show in its list, or anywhere if it names no list and is not closed.
 */
function shownOptions(control) {
  const focused = activeElement();
  const owners = focused && containsDeep(control, focused) ? [control, focused] : [control];
  const lists = owners.flatMap((owner) => [
    ...referencedBy(owner, 'aria-controls'),
    ...referencedBy(owner, 'aria-owns'),
  ]);
  const shownIn = (/** @type {Element[]} */ holders, /** @type {string} */ selector) =>
    [...new Set(holders.flatMap((list) => queryDeep(selector, rootsIn(list))))].filter(isVisible);
  const own = shownIn([control, ...lists], OPTIONS);
  if (own.length > 0) return own;
  if (lists.length > 0) return innermost(shownIn(lists, ENTRIES));
  if (expandedOf(control) === false) return [];
  const fresh = (/** @type {string} */ selector) =>
    queryDeep(selector).filter((option) => isVisible(option) && !standing.has(option));
  return fresh(OPTIONS).length > 0 ? fresh(OPTIONS) : innermost(fresh(ENTRIES));
}

/** @param {Element[]} entries */
function innermost(entries) {
  return entries.filter((entry, at) => labelOf(entry) && !(entries[at + 1] && containsDeep(entry, entries[at + 1])));
}

/** Options that were on show before the list was opened, and so are another list's. */
let standing = new WeakSet();

/**
 * @param {import('../target.js').Query} query
 * @returns {{open: boolean, editable: boolean}}
 */
export function listState(query) {
  const control = resolve(query);
  standing = new WeakSet(
    queryDeep(expandedOf(control) ? ENTRIES : `${OPTIONS},${ENTRIES}`).filter(
      (entry) => isVisible(entry) && !(expandedOf(control) && is(entry, OPTIONS)),
    ),
  );
  return { open: shownOptions(control).length > 0, editable: is(control, 'input:read-write') };
}

/**
 * @param {import('../target.js').Query} query
 * @param {string} wanted
 * @returns {{number: number, name: string, chosen: boolean}}
 */
export function findOption(query, wanted) {
  const control = resolve(query);
  const options = shownOptions(control);
  const option = match(options, wanted);
  if (!option) throw missing(control, options, wanted);
  const takesSeveral = closestDeep(option, '[aria-multiselectable=true]') !== null;
  return { number: numberOf(option), name: labelOf(option), chosen: takesSeveral && isChosen(option) };
}

/**
 * Moves a virtualized list on, since it draws only the options in view.
 * @param {import('../target.js').Query} query
 * @param {boolean} fromTop
 * @returns {Promise<boolean>} Whether it may now show others.
 */
export async function scrollList(query, fromTop) {
  const [first] = shownOptions(resolve(query));
  const list = first && containerOf(first, false);
  if (!list || list === document.scrollingElement || list.scrollHeight < 2 * list.clientHeight) return false;
  const before = list.scrollTop;
  list.scrollTo({ top: fromTop ? 0 : before + list.clientHeight, behavior: 'instant' });
  await nextFrame();
  await nextFrame();
  return fromTop || list.scrollTop > before;
}

/** @param {Element} option */
function isChosen(option) {
  return selectedOf(option) === true || checkedOf(option) === true;
}

/**
 * @param {import('../target.js').Query} query
 * @param {string} name
 * @returns {boolean} Whether the list marks the option, or has closed and the control shows it.
 */
export function showsChoice(query, name) {
  const control = resolve(query);
  const option = match(shownOptions(control), name);
  // An entry that cannot say whether it is chosen has been clicked, and that is all there is to know.
  if (option) return isChosen(option) || !is(option, OPTIONS);
  return `${collapse(shownValue(control)).toLowerCase()} ${textAround(control)}`.includes(name.toLowerCase());
}

/** @param {import('../target.js').Query} query */
export function controlValue(query) {
  return collapse(shownValue(resolve(query)));
}

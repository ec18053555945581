// What a field holds, compared with what it was given.

import { describe } from '../describe.js';
import { activeElement, closestDeep, containsDeep, is, isVisible, parentOf, referencedBy } from '../dom.js';
import { Fault } from '../fault.js';
import { shownValue } from '../secrets.js';
import { collapse, quote } from '../strings.js';
import { isReformatting } from './likeness.js';

/** How far above its input a widget may show the value, as a chip or a chosen option. */
const WRAPPER_LEVELS = 3;
const MAX_ECHOED = 60;

/**
 * @param {Element} field
 * @returns {string} Not masked, so it must not leave the page.
 */
export function heldText(field) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  return field instanceof HTMLElement ? field.innerText : '';
}

/**
 * @param {Element} field
 * @returns {string} What is shown around it, in lower case.
 */
export function textAround(field) {
  let wrapper = field;
  for (let level = 0; level < WRAPPER_LEVELS; level++) wrapper = parentOf(wrapper) ?? wrapper;
  return collapse(wrapper instanceof HTMLElement ? wrapper.innerText : '').toLowerCase();
}

/**
 * @param {Element} field
 * @param {string} text
 * @returns {boolean} Whether the field's own box shows the text beside an empty input.
 */
function showsAsChip(field, text) {
  const parts = text.toLowerCase().split(',').map(collapse).filter(Boolean);
  const { top, bottom } = field.getBoundingClientRect();
  for (let box = parentOf(field), level = 0; box instanceof HTMLElement && level < WRAPPER_LEVELS; level++) {
    const isOneField =
      box.querySelectorAll('input:not([type=hidden],[aria-hidden]),textarea,select,label').length === 1;
    const shown = box.innerText.toLowerCase();
    if (!isOneField || box.getBoundingClientRect().height > 6 * (bottom - top)) return false;
    if (parts.every((part) => shown.includes(part))) return parts.length > 0;
    box = parentOf(box);
  }
  return false;
}

/**
 * @param {Element} field
 * @param {string} text
 */
export function hasLost(field, text) {
  const held = heldText(field);
  if (is(field, 'input[type=password]')) return held !== text;
  return !isReformatting(text, held) && !(held === '' && showsAsChip(field, text));
}

/**
 * @param {Element} field An empty combobox.
 * @returns {string} The choices that its widget shows beside it.
 */
export function chosenBeside(field) {
  const others = [...referencedBy(field, 'aria-describedby'), ...referencedBy(field, 'aria-labelledby')];
  const isOther = (/** @type {Element} */ part) =>
    others.includes(part) ||
    is(part, 'label,fieldset,button,[aria-hidden=true],[aria-live],[role=listbox]') ||
    !isVisible(part);
  const { height } = field.getBoundingClientRect();
  for (let at = field, level = 0; level < WRAPPER_LEVELS - 1; level++) {
    const box = parentOf(at);
    if (!box || box.querySelectorAll('input:not([type=hidden],[aria-hidden]),textarea,select,label').length > 1) break;
    if (box.getBoundingClientRect().height > 6 * height) break;
    const parts = [...box.children].filter((part) => part !== at && !isOther(part));
    const texts = parts.map((part) => collapse(/** @type {HTMLElement} */ (part).innerText ?? '')).filter(Boolean);
    if (texts.length > 0) return texts.join(', ');
    at = box;
  }
  return '';
}

/** @type {{field: Element, held: string} | undefined} */
let lastFilled;

/** @param {Element | undefined} field It has been given its text, and still has the focus. */
export function noteFilled(field) {
  lastFilled = field && { field, held: heldText(field) };
}

/**
 * @param {Element} pressed
 * @param {Element} field
 * @returns {boolean} Whether it is another field, or may be one of this one's suggestions.
 */
function goesOnEditing(pressed, field) {
  if (closestDeep(pressed, '[role=listbox],[role=menu],[role=grid]')) return true;
  if (closestDeep(pressed, 'button,[role=button],[type=submit]')) return false;
  for (let at = /** @type {Element | null} */ (pressed); at && !containsDeep(at, field); at = parentOf(at)) {
    if (
      is(at, 'input,textarea,select,label,li,[contenteditable]') ||
      /absolute|fixed/.test(getComputedStyle(at).position)
    )
      return true;
  }
  return containsDeep(pressed, field);
}

/**
 * Leaving a field is when some drop what was typed, which is too late to learn after the form has gone.
 * @param {Element} pressed
 * @returns {(() => Fault | undefined) | undefined} For watchPress.
 */
export function lossOnBlur(pressed) {
  const { field, held = '' } = lastFilled ?? {};
  const isFocused = field && containsDeep(field, activeElement() ?? document.documentElement);
  if (!isFocused || heldText(field) !== held || goesOnEditing(pressed, field)) return undefined;
  return () => {
    lastFilled = undefined;
    if (!field.isConnected || !isVisible(field) || field === activeElement() || !hasLost(field, held)) return undefined;
    return new Fault(
      'no_effect',
      `${describe(field)} dropped its text as it lost the focus, and holds ${quote(shownValue(field), MAX_ECHOED)}, so the click was held back`,
      'Give it a value that it takes, with `select` if it offers a list. Or click again to go on without.',
    );
  };
}

// Reads a form's fields back together.

import { describe } from '../describe.js';
import { activeElement } from '../dom.js';
import { errorOf } from '../read/fields.js';
import { elementOf, numberOf } from '../refs.js';
import { readBack } from './field.js';
import { readSelect } from './options.js';
import { afterInput } from './timers.js';

/**
 * @param {number} number
 * @param {string} text
 */
export async function readField(number, text) {
  const field = elementOf(number);
  return field instanceof HTMLSelectElement ? readSelect(field, [text]) : readBack({ number }, text, true);
}

/**
 * The field that has the focus loses it first, since that is when some drop what was typed.
 * @param {number[]} numbers
 * @param {string[]} texts
 * @returns {Promise<object[]>} A field that has left the page gives no reading.
 */
export async function readAllBack(numbers, texts) {
  const focused = activeElement();
  const last = focused instanceof HTMLElement && numbers.includes(numberOf(focused)) ? focused : undefined;
  last?.blur();
  await afterInput();
  /** @param {any} error */
  const unlessGone = (error) => (error?.fault?.code === 'stale_ref' ? {} : Promise.reject(error));
  const readings = await Promise.all(numbers.map((number, i) => readField(number, texts[i]).catch(unlessGone)));
  if (activeElement() === document.body) last?.focus({ preventScroll: true });
  return readings;
}

/** @type {Element | undefined} */
let objector;

/** @param {Event} event */
function noteObjection({ target, isTrusted }) {
  if (isTrusted && target instanceof Element) objector ??= target;
}

/** From now on, the first field that keeps a form from being submitted is noted. */
export function watchValidation() {
  objector = undefined;
  addEventListener('invalid', noteObjection, { capture: true });
}

/** @returns {string} Why the browser refused to submit, if it did. It then puts the focus on that field. */
export function validationRefusal() {
  removeEventListener('invalid', noteObjection, { capture: true });
  return objector && objector === activeElement() ? `${describe(objector)}: ${errorOf(objector)}` : '';
}

// One field of a run: which input gives it its value, and whether it can take that now.

import { is, isVisible } from '../dom.js';
import { isDisabled, isReadOnly } from '../states.js';
import { resolve } from '../target.js';
import { fieldOf, kindOf, suggests, takeFocus } from './field.js';
import { arrowTo, readSelect } from './options.js';
import { faceOf, reachablePoint } from './reach.js';
import { isAnimated } from './stillness.js';

export const SPACE = 'Space';

/** @typedef {{query: import('../target.js').Query, text: string, on?: boolean}} Assignment `on` is the text, read as a switch. */
/** @typedef {Assignment & {key: string}} Step The key is empty where the text is inserted. */
/** @typedef {import('../dom.js').Root} Root */

/**
 * @param {Element} field
 * @param {Assignment} assignment
 * @returns {string | undefined} Undefined for a field that needs more than one input, or none.
 */
function keyFor(field, { text, on }) {
  if (!isVisible(field) || isDisabled(field) || isReadOnly(field)) return undefined;
  if (kindOf(field) === 'text') return suggests(field) ? undefined : '';
  if (field instanceof HTMLSelectElement) return arrowTo(field, text);
  // A change event does not leave a shadow root.
  if (!(field instanceof HTMLInputElement) || field.getRootNode() !== document || field.indeterminate) return undefined;
  const canFlip = is(field, on ? '[type=checkbox],[type=radio]' : '[type=checkbox]');
  return canFlip && on === !field.checked ? SPACE : undefined;
}

/**
 * @param {Assignment} assignment
 * @param {boolean} arrowsSelect
 * @param {Root[]} roots
 * @returns {Step | undefined}
 */
export function planStep(assignment, arrowsSelect, roots) {
  try {
    const field = fieldOf(resolve(assignment.query, roots));
    const key = field instanceof HTMLSelectElement && !arrowsSelect ? undefined : keyFor(field, assignment);
    return key === undefined ? undefined : { ...assignment, key };
  } catch {
    return undefined;
  }
}

/**
 * Makes the checks of a single fill that need no waiting. The field is found anew, since those before it may have changed the page.
 * @param {Step} step
 * @param {Root[]} roots
 * @returns {Element | undefined} The field, if it now has the focus.
 */
export function focusStep(step, roots) {
  try {
    const field = fieldOf(resolve(step.query, roots));
    const loosely = step.key !== SPACE;
    const face = faceOf(field, loosely);
    if (keyFor(field, step) !== step.key || isAnimated(face)) return undefined;
    reachablePoint(field, face, { loosely });
    takeFocus(field);
    const input = /** @type {HTMLInputElement} */ (field);
    if (!step.key && (input.value || input.validity.badInput)) input.select();
    return field;
  } catch {
    return undefined;
  }
}

/**
 * @param {Element} field
 * @param {Step} step
 */
export function holdsStep(field, { key, text, on }) {
  if (field instanceof HTMLSelectElement) return !readSelect(field, [text]).differs;
  const { checked, value } = /** @type {HTMLInputElement} */ (field);
  return key === SPACE ? checked === on : value === text;
}

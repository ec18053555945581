import { attr, closestThroughHosts, is, setOf, tagOf } from './dom.js';

const CHECKABLE = setOf('checkbox radio switch menuitemcheckbox menuitemradio');

/**
 * @param {Element} element
 * @param {string} name
 * @returns {boolean | undefined}
 */
function flag(element, name) {
  const value = attr(element, name)?.toLowerCase();
  return value === 'true' || value === 'false' ? value === 'true' : undefined;
}

/**
 * @param {Element} element
 * @returns {boolean} Natively, as part of a disabled button, through a fieldset, or by aria-disabled on it or above it.
 */
export function isDisabled(element) {
  if (is(element, ':disabled') || closestThroughHosts(element, 'button:disabled,option:disabled')) return true;
  const declaring = closestThroughHosts(element, '[aria-disabled]');
  return declaring !== null && flag(declaring, 'aria-disabled') === true;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isReadOnly(element) {
  return is(element, 'input[readonly],textarea[readonly],[aria-readonly=true]');
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isRequired(element) {
  return is(element, ':required,[aria-required=true]');
}

/**
 * @param {Element} element
 * @returns {boolean} Whether the page shows it as wrong. A required field that nobody has touched is not.
 */
export function isInvalid(element) {
  return is(element, ':user-invalid,[aria-invalid]:not([aria-invalid=false],[aria-invalid=""])');
}

/**
 * @param {Element} element
 * @returns {boolean | 'mixed' | undefined} Undefined for what cannot be checked.
 */
export function checkedOf(element) {
  if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  }
  if (attr(element, 'aria-checked') === 'mixed') return 'mixed';
  return flag(element, 'aria-checked') ?? (CHECKABLE.has(attr(element, 'role') ?? '') ? false : undefined);
}

/**
 * @param {Element} element
 * @returns {boolean | 'mixed' | undefined} Undefined for what is no toggle button.
 */
export function pressedOf(element) {
  return attr(element, 'aria-pressed') === 'mixed' ? 'mixed' : flag(element, 'aria-pressed');
}

/**
 * @param {Element} element
 * @returns {boolean | undefined} Undefined for what does not open.
 */
export function expandedOf(element) {
  const details = tagOf(element) === 'summary' ? element.parentElement : null;
  return details instanceof HTMLDetailsElement ? details.open : flag(element, 'aria-expanded');
}

/**
 * @param {Element} element
 * @returns {boolean | undefined} Undefined for what cannot be selected.
 */
export function selectedOf(element) {
  return element instanceof HTMLOptionElement ? element.selected : flag(element, 'aria-selected');
}

/**
 * @param {Element} heading
 * @returns {number}
 */
export function levelOf(heading) {
  const declared = Number.parseInt(attr(heading, 'aria-level') ?? '', 10);
  return declared > 0 ? declared : Number(/^h([1-6])$/.exec(tagOf(heading))?.[1] ?? 2);
}

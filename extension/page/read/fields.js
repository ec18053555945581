// The values and validity of a page's fields. Nothing here fires an event or shows a message.

import { chosenBeside } from '../act/held.js';
import { attr, is, isVisible, queryDeep, referencedBy, rootsIn } from '../dom.js';
import { contentName, nameOf } from '../names.js';
import { elementOf, refOf } from '../refs.js';
import { roleOf } from '../roles.js';
import { isSecret, shownValue } from '../secrets.js';
import { checkedOf, isDisabled, isInvalid, isReadOnly, isRequired } from '../states.js';
import { clip } from '../strings.js';

const FIELDS = `input:not([type=hidden],[type=button],[type=submit],[type=reset],[type=image]),select,textarea,
  [contenteditable]:read-write:not(:read-write > *),[role=textbox],[role=searchbox],[role=combobox],[role=checkbox],
  [role=radio],[role=switch],[role=slider],[role=spinbutton]`;
const MAX_LABEL_LENGTH = 200;
const formElements = /** @type {() => HTMLFormControlsCollection} */ (
  Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, 'elements')?.get
);

/**
 * @param {number} scope An element's number, or 0 for the whole frame.
 */
export function readFields(scope) {
  const root = scope ? elementOf(scope) : undefined;
  const inside = root && is(root, FIELDS) ? [root] : queryDeep(FIELDS, rootsIn(root));
  // A field may stand outside its form.
  const owned =
    root instanceof HTMLFormElement ? [...formElements.call(root)].filter((field) => is(field, FIELDS)) : [];
  return [...new Set([...inside, ...owned])]
    .map(report)
    .filter((field) => !field.hidden || field.problem || field.value || field.checked);
}

/**
 * @param {Element} field
 */
function report(field) {
  const [role, label, checked] = [roleOf(field), nameOf(field), checkedOf(field)];
  const { labels } = /** @type {HTMLInputElement} */ (field);
  return {
    ref: refOf(field, role, label),
    role,
    label: clip(label, MAX_LABEL_LENGTH),
    name: clip(attr(field, 'name') ?? '', MAX_LABEL_LENGTH),
    value:
      checked === undefined ? shownValue(field) || (is(field, 'input[role=combobox]') ? chosenBeside(field) : '') : '',
    checked: checked === undefined ? undefined : checked === true,
    required: isRequired(field),
    disabled: isDisabled(field),
    readonly: isReadOnly(field),
    hidden: is(field, '[aria-hidden=true]') || (!isVisible(field) && ![...(labels ?? [])].some(isVisible)),
    problem: clip(errorOf(field), MAX_LABEL_LENGTH),
  };
}

/**
 * @param {Element} field
 * @returns {string} Why it is invalid; empty if it is valid.
 */
export function errorOf(field) {
  const { willValidate, validity, validationMessage } = /** @type {HTMLInputElement} */ (field);
  if (willValidate && !validity.valid) {
    // The browser's message may quote the value.
    return isSecret(field) && !validity.valueMissing ? 'The value is not accepted.' : validationMessage;
  }
  if (!isInvalid(field)) return '';
  const messages = [...referencedBy(field, 'aria-errormessage'), ...referencedBy(field, 'aria-describedby')];
  return messages.filter(isVisible).map(contentName).find(Boolean) ?? 'The page marks it as invalid.';
}

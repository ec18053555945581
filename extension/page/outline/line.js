// One element's line: role, name, ref, then states and value.

import { attr, is, setOf } from '../dom.js';
import { isEditorInput, isProxy } from '../editor/find.js';
import { VALUE_ROLES } from '../names.js';
import { refOf } from '../refs.js';
import { CONTROL_ROLES } from '../roles.js';
import { isSecret, shownValue } from '../secrets.js';
import {
  checkedOf,
  expandedOf,
  isDisabled,
  isInvalid,
  isReadOnly,
  isRequired,
  levelOf,
  pressedOf,
  selectedOf,
} from '../states.js';
import { collapse, quote } from '../strings.js';
import { cluesTo, DRAGGABLE } from './clues.js';

const MAX_NAME_LENGTH = 100;
const MAX_VALUE_LENGTH = 200;
const MAX_HINT_LENGTH = 40;
// Enough for most lists. For a longer one, `snapshot` of the select lists the rest.
const MAX_OPTIONS = 8;
// Input types that decide how a value must be written.
const TELLING_TYPES = setOf('password file date time datetime-local month week color');

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 * @param {object} [more]
 * @param {Element} [more.actedOn] What the ref stands for, where that is the label of a hidden field.
 * @param {boolean} [more.hasContent] Whether the lines beneath it tell what it is.
 * @returns {string}
 */
export function lineOf(element, role, name, { actedOn = element, hasContent = false } = {}) {
  const head = name ? `${role} ${quote(name, MAX_NAME_LENGTH)}` : role;
  return [
    `${head} [${refOf(actedOn, role === 'clickable' ? '' : role, name)}]`,
    ...statesOf(element, role),
    ...detailsOf(element, role, name, hasContent),
  ].join(' ');
}

/**
 * @param {Element} heading
 * @param {string} name
 * @returns {string}
 */
export function headingLine(heading, name) {
  return `heading ${quote(name, 2 * MAX_NAME_LENGTH)} h${levelOf(heading)}`;
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {string[]}
 */
export function statesOf(element, role) {
  const [checked, pressed, expanded] = [checkedOf(element), pressedOf(element), expandedOf(element)];
  const isSecretChoice = element instanceof HTMLOptionElement && isSecret(element.closest('select') ?? element);
  const states = [
    checked === true && 'checked',
    pressed === true && 'pressed',
    (checked === 'mixed' || pressed === 'mixed') && 'mixed',
    expanded !== undefined && (expanded ? 'expanded' : 'collapsed'),
    selectedOf(element) && !isSecretChoice && 'selected',
    (attr(element, 'aria-current') || 'false') !== 'false' && 'current',
    attr(element, 'aria-busy') === 'true' && 'busy',
    isDraggable(element, role) && 'draggable',
    role.endsWith('dialog') && is(element, ':modal,[aria-modal=true]') && 'modal',
  ];
  if (CONTROL_ROLES.has(role) || role === 'clickable' || role === 'gridcell') {
    states.push(isDisabled(element) && 'disabled', is(element, ':focus') && 'focused');
    if (role !== 'link')
      states.push(
        isReadOnly(element) && 'readonly',
        isRequired(element) && 'required',
        isInvalid(element) && 'invalid',
      );
  }
  return states.filter((state) => typeof state === 'string');
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 * @param {boolean} hasContent
 * @returns {string[]}
 */
function detailsOf(element, role, name, hasContent) {
  const details = [];
  const type = element instanceof HTMLInputElement ? element.type : '';
  if (TELLING_TYPES.has(type)) details.push(`type=${type}`);
  const holdsValue = VALUE_ROLES.has(role) || type === 'file' || element instanceof HTMLSelectElement;
  const value = holdsValue && !(isEditorInput(element) && isProxy(element)) ? shownValue(element) : '';
  if (value) details.push(`value=${quote(value, MAX_VALUE_LENGTH)}`);
  const placeholder = holdsValue && !value ? collapse(attr(element, 'placeholder') ?? '') : '';
  if (placeholder && placeholder !== name) details.push(`placeholder=${quote(placeholder, MAX_HINT_LENGTH)}`);
  if (element instanceof HTMLSelectElement && element.length > 0) details.push(optionsOf(element));
  if (role === 'slider') details.push(rangeOf(element));
  if (!name && !hasContent && (CONTROL_ROLES.has(role) || role === 'clickable'))
    details.push(...cluesTo(element, role));
  return details;
}

/**
 * @param {Element} element
 * @param {string} role
 */
function isDraggable(element, role) {
  return (
    is(element, DRAGGABLE) ||
    (!CONTROL_ROLES.has(role) && /^(grab|move|.*resize)$/.test(getComputedStyle(element).cursor))
  );
}

/**
 * @param {HTMLSelectElement} select
 * @returns {string}
 */
function optionsOf(select) {
  const labels = [...select.options].slice(0, MAX_OPTIONS).map((option) => quote(option.label, MAX_HINT_LENGTH));
  const rest = select.length - labels.length;
  return `options=${labels.join(',')}${rest > 0 ? ` +${rest}` : ''}`;
}

/**
 * @param {Element} slider
 * @returns {string} Such as `range=0..10 step=0.5`.
 */
function rangeOf(slider) {
  /** @type {(names: string[], usual: number) => number} */
  const bound = (names, usual) =>
    names.map((name) => Number.parseFloat(attr(slider, name) ?? '')).find(Number.isFinite) ?? usual;
  const step = bound(['step'], 1);
  return `range=${bound(['aria-valuemin', 'min'], 0)}..${bound(['aria-valuemax', 'max'], 100)}${step === 1 ? '' : ` step=${step}`}`;
}

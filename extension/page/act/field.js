// Readies a field for text, and reads back what it then holds.

import { describe } from '../describe.js';
import { activeElement, containsDeep, is, isVisible, mayEmbed, parentOf, queryDeep, rootsIn } from '../dom.js';
import { editorIn, isEditorInput } from '../editor/find.js';
import { focusEditor } from '../editor/focus.js';
import { Fault } from '../fault.js';
import { noteAction } from '../refs/items.js';
import { numberOf } from '../refs.js';
import { roleOf } from '../roles.js';
import { shownValue } from '../secrets.js';
import { checkedOf, isReadOnly } from '../states.js';
import { resolve } from '../target.js';
import { ready } from './aim.js';
import { hasLost, heldText, noteFilled } from './held.js';
import { sectionsOf } from './sections.js';
import { nextFrame } from './stillness.js';
import { afterInput } from './timers.js';

const FIELDS = 'input:not([type=hidden]),textarea,select,[contenteditable]:not([contenteditable=false])';
const TYPED = /^(text|search|url|tel|email|password|number)$/;
/** These have no text to insert; each maps to the form that its value takes. */
const SET_WHOLE = new Map([
  ['date', '2026-12-31'],
  ['time', '23:59'],
  ['datetime-local', '2026-12-31T23:59'],
  ['month', '2026-12'],
  ['week', '2026-W52'],
  ['color', '#0066ff'],
  ['range', '50'],
]);

/**
 * @param {Element} element
 * @returns {'text' | 'whole' | 'rich' | 'editor' | 'sections' | 'select' | 'toggle' | undefined}
 */
export function kindOf(element) {
  if (isEditorInput(element)) return 'editor';
  if (element instanceof HTMLTextAreaElement) return 'text';
  if (checkedOf(element) !== undefined) return 'toggle';
  if (element instanceof HTMLInputElement) {
    if (element.readOnly && roleOf(element) === 'combobox') return 'select';
    return TYPED.test(element.type) ? 'text' : SET_WHOLE.has(element.type) ? 'whole' : undefined;
  }
  if (sectionsOf(element).length > 0) return 'sections';
  if (element instanceof HTMLElement && element.isContentEditable === true) return 'rich';
  return /^(combobox|listbox)$/.test(roleOf(element)) || is(element, '[aria-haspopup=listbox]') ? 'select' : undefined;
}

/**
 * @param {Element} element
 * @returns {Element} The element, or the one field that it labels or wraps.
 */
export function fieldOf(element) {
  if (element instanceof HTMLLabelElement && element.control) return fieldOf(element.control);
  // A date's sections have a hidden input beside them, which their label names.
  const group = is(element, 'input[aria-hidden=true]') ? parentOf(element) : null;
  if (group && kindOf(group) === 'sections') return group;
  if (kindOf(element)) return element;
  const editor = editorIn(element);
  if (editor) return editor;
  const inside = queryDeep(FIELDS, rootsIn(element)).filter(isVisible);
  return inside.length === 1 ? inside[0] : element;
}

/** @param {Element} element */
export function takeFocus(element) {
  const host =
    element instanceof HTMLElement && element.isContentEditable ? element.closest('[contenteditable]') : null;
  const prototype = element instanceof SVGElement ? SVGElement.prototype : HTMLElement.prototype;
  prototype.focus.call(host ?? element, { preventScroll: true });
  const focused = activeElement();
  if (focused && containsDeep(host ?? element, focused)) return;
  const holder = focused && !is(focused, 'body') ? `; it is on ${describe(focused)}` : '';
  throw new Fault(
    'no_effect',
    `${describe(element)} does not take the focus${holder}`,
    'Click it first, or choose the field that has the focus.',
  );
}

/** @param {Element} field */
export function suggests(field) {
  return is(
    field,
    'input:is([role=combobox],[aria-autocomplete=list],[aria-autocomplete=both],[role=combobox] *):not([list])',
  );
}

let endEdit = () => {};

/** @param {() => void} end Called before another field is filled. */
export function onNextEdit(end) {
  endEdit = end;
}

export function makeWay() {
  endEdit();
}

/** @param {Element} field */
async function readyToEdit(field) {
  await ready(field, { enabled: true, loosely: true });
  if (isReadOnly(field)) throw new Fault('disabled', `${describe(field)} is read-only`);
  takeFocus(field);
}

/**
 * Leaves a text field focused with its content selected, so that inserted text replaces it.
 * @param {import('../target.js').Query} query
 * @param {string} text
 */
export async function beginFill(query, text) {
  makeWay();
  const field = fieldOf(resolve(query));
  const kind = kindOf(field);
  const begun = {
    kind,
    number: numberOf(field),
    label: describe(field),
    empty: heldText(field).trim() === '',
    suggests: suggests(field),
  };
  if (!kind) {
    const hint = is(field, 'input[type=file]') ? 'Use `upload`.' : '';
    throw new Fault('wrong_element', `${begun.label} is not a field`, hint);
  }
  if (kind === 'toggle') return { ...begun, ...toggleState({ number: begun.number }) };
  if (kind === 'select' || kind === 'editor') return begun;
  if (kind === 'sections') return ready(field, { enabled: true, loosely: true }).then(() => begun);
  await readyToEdit(field);
  if (kind === 'whole') {
    setWhole(/** @type {HTMLInputElement} */ (field), text);
  } else if (kind === 'text') {
    /** @type {HTMLInputElement} */ (field).select();
    begun.empty = heldText(field) === '';
  } else {
    getSelection()?.selectAllChildren(field);
    // An editor learns of the selection from an event, which comes later.
    await nextFrame();
  }
  return begun;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function setWhole(input, text) {
  const before = input.value;
  input.value = text.trim();
  if (text.trim() && (input.value === '' || (input.type === 'color' && input.value !== text.trim().toLowerCase()))) {
    input.value = before;
    throw new Fault(
      'invalid_params',
      `${describe(input)} does not take that value`,
      `Write it like ${SET_WHOLE.get(input.type)}.`,
    );
  }
  announceChange(input);
}

/** @param {Element} field */
export function announceChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @type {{field: Element, text: string} | undefined} */
let beforeKeys;

/** @param {Element} field With nothing selected in it, any text that it takes must change it. */
function noteCaret(field) {
  const isPlain = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const isCaret = isPlain && field.selectionStart !== null && field.selectionStart === field.selectionEnd;
  beforeKeys = isCaret ? { field, text: field.value } : undefined;
}

/**
 * Focuses an element for keys. In a field that did not have the focus, the caret goes to the end.
 * @param {import('../target.js').Query} query
 */
export async function focus(query) {
  const named = resolve(query);
  const element = is(named, 'a[href],button,summary,[tabindex]') ? named : fieldOf(named);
  noteAction(element);
  if (activeElement() !== element && kindOf(element) === 'editor') {
    await focusEditor(element);
  } else if (activeElement() !== element) {
    await ready(element, { enabled: true, loosely: true });
    takeFocus(element);
    if (kindOf(element) === 'text') {
      /** @type {HTMLInputElement} */ (element).select();
      getSelection()?.modify('move', 'forward', 'documentboundary');
    } else if (kindOf(element) === 'rich') {
      getSelection()?.selectAllChildren(element);
      getSelection()?.collapseToEnd();
      await nextFrame();
    }
  }
  noteCaret(element);
  return { number: numberOf(element), label: describe(element) };
}

/** @returns {{number: number, label: string, embeds: boolean} | undefined} */
export function focused() {
  const element = activeElement();
  if (!element) return undefined;
  noteCaret(element);
  return {
    number: numberOf(element),
    label: is(element, 'body') ? '' : describe(element),
    embeds: mayEmbed(element),
  };
}

/**
 * Editors differ in how many line breaks a paragraph makes, and swap spaces for unbreakable ones.
 * @param {string} text
 */
function lines(text) {
  return text
    .replaceAll('\u00a0', ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join('\n');
}

/**
 * @param {Element} field
 * @param {string} wanted
 * @param {boolean} whole False if the field need only contain it.
 */
function holds(field, wanted, whole) {
  const normal = kindOf(field) === 'rich' ? lines : (/** @type {string} */ text) => text.replaceAll('\r\n', '\n');
  const held = normal(heldText(field));
  return whole ? held === normal(wanted) : held.includes(normal(wanted));
}

/**
 * @param {Element} field
 * @param {string} typed
 */
function took(field, typed) {
  const bare = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
  const isUnchanged = beforeKeys?.field === field && beforeKeys.text === heldText(field) && beforeKeys.text !== '';
  if (isUnchanged && bare(typed)) return false;
  return bare(heldText(field)).includes(bare(typed)) || !hasLost(field, typed);
}

/**
 * @param {import('../target.js').Query} query
 * @param {string} wanted
 * @param {boolean} whole
 * @returns {Promise<{value?: string, differs: boolean, lost?: boolean}>} What differs and is not lost has been reformatted.
 */
export async function readBack(query, wanted, whole) {
  await afterInput();
  const field = resolve(query);
  const kind = kindOf(field);
  if (kind !== 'text' && kind !== 'whole' && kind !== 'rich') return { differs: false };
  // Some editors draw their model a frame late.
  if (!holds(field, wanted, whole)) await nextFrame();
  const differs = !holds(field, wanted, whole);
  if (kind === 'rich' && whole && !differs) return { value: wanted, differs, lost: false };
  // Typed keys may be meant for the page, or go on into the next field.
  const isRefused = whole ? differs && hasLost(field, wanted) : activeElement() === field && !took(field, wanted);
  if (whole) noteFilled(isRefused ? undefined : field);
  return { value: shownValue(field), differs, lost: isRefused };
}

/** @param {import('../target.js').Query} query */
export function toggleState(query) {
  const field = fieldOf(resolve(query));
  const state = checkedOf(field);
  if (state === undefined) throw new Fault('wrong_element', `${describe(field)} is not a checkbox, radio or switch`);
  return { number: numberOf(field), label: describe(field), state: String(state), radio: /radio/.test(roleOf(field)) };
}

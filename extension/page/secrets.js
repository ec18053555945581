// A field's value leaves the page only through shownValue.

import { attr, queryDeep, tagOf } from './dom.js';

/** Stands for a secret of any length. */
export const MASK = '********';

const SECRET_AUTOCOMPLETE = /(^|\s)(current-password|new-password|one-time-code|cc-[a-z-]+)(\s|$)/i;
// For a password that was revealed before this module first ran.
const SECRET_NAME = /(passw(or)?d|passphrase|(^|[^a-z])(pwd|cvv|cvc))\d?\]?$/i;
const NOT_TYPED = /^(checkbox|radio|button|submit|reset|image|file)$/;

/** @type {WeakSet<Node>} */
const known = new WeakSet();

/** @param {MutationRecord[]} changes */
function rememberRevealed(changes) {
  for (const change of changes) {
    if (change.oldValue?.toLowerCase() === 'password') known.add(change.target);
  }
}

// A "show password" button changes the field's type.
const typeChanges = new MutationObserver(rememberRevealed);
typeChanges.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });

/**
 * @param {Element} element
 * @returns {boolean} Whether it is, or ever was, a field for a password, a one-time code or a card.
 */
export function isSecret(element) {
  const tag = tagOf(element);
  if (tag !== 'input' && tag !== 'textarea' && tag !== 'select') return false;
  rememberRevealed(typeChanges.takeRecords());
  if (!known.has(element) && looksSecret(/** @type {HTMLInputElement} */ (element))) known.add(element);
  return known.has(element);
}

/** @param {Element} field One that is given a stored secret. */
export function markSecret(field) {
  known.add(field);
}

/**
 * @param {HTMLInputElement} field
 * @returns {boolean}
 */
function looksSecret(field) {
  if (NOT_TYPED.test(field.type)) return false;
  return (
    field.type === 'password' ||
    SECRET_AUTOCOMPLETE.test(attr(field, 'autocomplete') ?? '') ||
    SECRET_NAME.test(field.name) ||
    SECRET_NAME.test(field.id) ||
    /^(disc|circle|square)$/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'))
  );
}

/**
 * @param {Element} element
 * @returns {string} What a field holds, as the person sees it: a select gives its options' labels.
 */
export function shownValue(element) {
  const secret = isSecret(element);
  const value = heldValue(element);
  return secret && value ? MASK : value.toWellFormed();
}

/**
 * @param {Element} element
 * @returns {string}
 */
function heldValue(element) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  const declared = attr(element, 'aria-valuetext') ?? attr(element, 'aria-valuenow');
  if (declared !== null) return declared;
  if (element instanceof HTMLProgressElement) return element.position < 0 ? '' : String(element.value);
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (!(element instanceof HTMLElement) || element instanceof HTMLFormElement) return '';
  // An empty line of an editor holds a <br>, which is no content.
  return element.innerText.replace(/\n$/, '');
}

// A shorter value stands in too many other texts.
const MIN_ECHO_LENGTH = 4;

/**
 * @param {string[]} texts From the page's scripts, which hold what its fields do.
 * @returns {string[]} With the values of the secret fields masked.
 */
export function withoutHeldSecrets(texts) {
  const held = queryDeep('input,textarea').filter(isSecret).map(heldValue).filter(Boolean);
  /** @type {(text: string, secret: string) => string} */
  const hide = (text, secret) =>
    text === secret || secret.length >= MIN_ECHO_LENGTH ? text.replaceAll(secret, MASK) : text;
  return texts.map((text) => held.reduce(hide, text).toWellFormed());
}

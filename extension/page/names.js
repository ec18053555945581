// Accessible names, by the steps of https://www.w3.org/TR/accname-1.2/ as Chrome takes them.

import { attr, childrenOf, hasBox, is, queryIn, referencedBy, setOf, tagOf, UNSHOWN } from './dom.js';
import { roleOf } from './roles.js';
import { shownValue } from './secrets.js';
import { collapse } from './strings.js';

/** Roles whose content names them. */
export const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab term tooltip treeitem`);

/** Roles that hold a value. */
export const VALUE_ROLES = setOf('textbox searchbox combobox slider spinbutton progressbar meter scrollbar');

// These hold items of their own, which are no part of the name of what holds them.
const CONTAINERS = setOf('menu menubar tree treegrid grid listbox dialog iframe');
const CAPTIONS = new Map([
  ['fieldset', ':scope > legend'],
  ['table', ':scope > caption'],
  ['svg', ':scope > title'],
]);
const BUTTON_DEFAULTS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
  ['button', ''],
]);
// A link can wrap a whole page. No one needs a name longer than this.
const MAX_NAME_LENGTH = 2000;
const documentLabels = Document.prototype.getElementsByTagName.call(document, 'label');

/**
 * @typedef {object} Walk
 * @property {Set<Element>} seen
 * @property {boolean} [referenced] Inside the target of an aria-labelledby.
 * @property {boolean} [hiddenToo] Inside a label that is itself hidden.
 */

/**
 * @param {Element} element
 * @param {string} [role] Its role, where the caller already has it.
 * @returns {string} On one line; empty if it has none.
 */
export function nameOf(element, role = roleOf(element)) {
  const walk = { seen: new Set([element]), hiddenToo: false };
  let name = givenName(element, walk);
  if (!name && NAMED_BY_CONTENT.has(role)) {
    walk.hiddenToo = isHidden(element, getComputedStyle(element));
    name = collapse(contentOf(element, walk));
  }
  return (
    name || collapse(attr(element, 'title') || attr(element, 'placeholder') || attr(element, 'aria-placeholder') || '')
  );
}

/**
 * @param {Element} element
 * @returns {string[]} Its name, and that as a style sheet's text-transform shows it.
 */
export function spellingsOf(element) {
  const name = nameOf(element);
  const transform = name ? getComputedStyle(element).textTransform : 'none';
  if (transform === 'none') return [name];
  const capitalized = name.replace(/(?<!\S)\p{Ll}/gu, (letter) => letter.toUpperCase());
  return [name, { uppercase: name.toUpperCase(), lowercase: name.toLowerCase() }[transform] ?? capitalized];
}

/**
 * @param {Element} element
 * @returns {string} The name that its content would give it, whatever its role.
 */
export function contentName(element) {
  return collapse(contentOf(element, { seen: new Set([element]) }));
}

/**
 * @param {Element} element
 * @returns {Element[]} The elements whose text names it.
 */
export function labelsOf(element) {
  const referenced = referencedBy(element, 'aria-labelledby');
  if (referenced.length > 0 || attr(element, 'aria-label')?.trim()) return referenced;
  return nativeLabels(element);
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function nativeLabels(element) {
  const tag = tagOf(element);
  const caption = CAPTIONS.get(tag);
  if (caption) return [...queryIn(element, caption)].slice(0, 1);
  if (tag === 'form' || !('labels' in element)) return [];
  // Reading `labels` walks the whole document, so first rule out the fields that can have none.
  if (!element.id && !element.closest('label')) return [];
  if (documentLabels.length === 0 && !(element.getRootNode() instanceof ShadowRoot)) return [];
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return [...(labels ?? [])];
}

/**
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string} The name from ARIA attributes, labels and the like.
 */
function givenName(element, walk) {
  const referenced = walk.referenced ? [] : referencedBy(element, 'aria-labelledby');
  if (referenced.length > 0) {
    // An element may be one of its own labels.
    const name = joinLabels(referenced, {
      seen: new Set(referenced.includes(element) ? [] : [element]),
      referenced: true,
    });
    // What has named one part of a name is not said again in another.
    for (const label of referenced) walk.seen.add(label);
    if (name) return name;
  }
  return (
    collapse(attr(element, 'aria-label') ?? '') || joinLabels(nativeLabels(element), walk) || collapse(ownText(element))
  );
}

/**
 * @param {Element[]} labels
 * @param {Walk} walk
 * @returns {string}
 */
function joinLabels(labels, walk) {
  if (labels.length === 0) return '';
  const texts = labels.map((label) =>
    tagOf(label) === 'title'
      ? label.textContent
      : partOf(label, { ...walk, hiddenToo: isHidden(label, getComputedStyle(label)) }),
  );
  return collapse(texts.join(' '));
}

/**
 * @param {Element} element
 * @returns {string}
 */
function ownText(element) {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'image') return element.alt || element.value || element.title || 'Submit';
    const fallback = BUTTON_DEFAULTS.get(element.type);
    return fallback === undefined ? '' : (attr(element, 'value') ?? fallback);
  }
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  return element instanceof HTMLImageElement || element instanceof HTMLAreaElement ? element.alt : '';
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
function isHidden(element, style) {
  if (attr(element, 'aria-hidden') === 'true' || style.visibility !== 'visible') return true;
  return style.display !== 'contents' && !hasBox(element);
}

/**
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string} What the element adds to the name of another.
 */
function partOf(element, walk) {
  const tag = tagOf(element);
  if (walk.seen.has(element) || UNSHOWN.has(tag)) return '';
  walk.seen.add(element);
  if (tag === 'br') return ' ';
  const style = getComputedStyle(element);
  if (!walk.hiddenToo && isHidden(element, style)) {
    // Visibility is the one way of hiding that a child can undo.
    const mayShowChildren = attr(element, 'aria-hidden') !== 'true' && hasBox(element);
    return mayShowChildren
      ? childrenOf(element)
          .map((child) => (child instanceof Element ? partOf(child, walk) : ''))
          .join('')
      : '';
  }
  const role = roleOf(element);
  if (role === 'listbox' || role === 'combobox' || VALUE_ROLES.has(role))
    return ` ${embeddedValue(element) || givenName(element, walk)} `;
  if (tag === 'img' && !role) return '';
  const given = tag === 'slot' ? '' : givenName(element, walk);
  if (given) return ` ${given} `;
  if (CONTAINERS.has(role) || is(element, '[role=treeitem] [role=group]')) return '';
  const content = contentOf(element, walk);
  const title = content.trim() ? null : attr(element, 'title');
  if (title) return ` ${title} `;
  return style.display === 'inline' || style.display === 'contents' ? content : ` ${content} `;
}

/** @param {Element} control One that stands inside another's label. */
function embeddedValue(control) {
  if (!is(control, '[role=listbox],[role=combobox]:has([role=option])') || tagOf(control) === 'select')
    return shownValue(control);
  return [...queryIn(control, '[role=option][aria-selected=true]')].map((option) => nameOf(option)).join(' ');
}

/**
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string}
 */
function contentOf(element, walk) {
  // A textarea's text is its first value, which may be a secret.
  if (element instanceof HTMLTextAreaElement) return '';
  let text = generated(element, '::before');
  for (const child of childrenOf(element)) {
    if (text.length > MAX_NAME_LENGTH) break;
    if (child instanceof Text) text += child.data;
    else if (child instanceof Element) text += partOf(child, walk);
  }
  return text + generated(element, '::after');
}

/**
 * @param {Element} element
 * @param {string} pseudo
 * @returns {string} The text that a style sheet adds, without the glyphs of icon fonts.
 */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none') return '';
  let text = '';
  for (const [token, string] of content.matchAll(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    // What follows a slash is the alternative text.
    text = token === '/' ? ' ' : text + (string ?? '');
  }
  text = text.replace(/\\[\da-f]{1,6} ?|\p{Co}/gu, ' ').replace(/\\(.)/g, '$1');
  return style.display === 'inline' ? text : ` ${text} `;
}

// Accessible names, by the steps of https://www.w3.org/TR/accname-1.2/ as Chrome takes them.

import { attr, closestThroughHosts, hasBox, is, queryIn, setOf, tagOf, UNSHOWN } from './dom.js';
import { recase } from './names/casing.js';
import { generated } from './names/generated.js';
import { ownedBy, ownerOf } from './names/owners.js';
import { labelledBy, roleOf } from './roles.js';
import { isSecret, shownValue } from './secrets.js';
import { nearChildren } from './shown.js';
import { collapse } from './strings.js';

/** Roles whose content names them. */
export const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab term tooltip treeitem`);

/** Roles that hold a value. */
export const VALUE_ROLES = setOf('textbox searchbox combobox slider spinbutton progressbar meter scrollbar');

// These hold items of their own, which are no part of the name of what holds them.
const CONTAINERS = setOf('menu menubar tree treegrid grid listbox dialog iframe');
// A group in one of these holds the items beneath it.
const BRANCHES = '[role=treeitem],[role=menuitem]';
// What these hold is a fallback, or says how other text sounds.
const UNSAID = setOf('audio video rt');
const CAPTIONS = new Map([
  ['fieldset', ':scope > legend'],
  ['table', ':scope > caption'],
]);
const BUTTON_DEFAULTS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
  ['button', ''],
]);
const XLINK = 'http://www.w3.org/1999/xlink';
// A link can wrap a whole page. No one needs a name longer than this.
const MAX_NAME_LENGTH = 2000;
const WITH_VISIBILITY = { visibilityProperty: true };
const { checkVisibility } = Element.prototype;
const documentLabels = Document.prototype.getElementsByTagName.call(document, 'label');

/**
 * @typedef {object} Casing
 * @property {string} last The text just before, on the same line.
 * @property {boolean} [changed] A text-transform has changed some of the name.
 */

/**
 * @typedef {object} Walk
 * @property {Element} named
 * @property {Set<Element>} seen
 * @property {Casing} [casing] Without it, text is taken as it is written.
 * @property {boolean} [referenced] Inside the target of an aria-labelledby.
 * @property {boolean} [hiddenToo] Inside a label that is itself hidden.
 */

/**
 * @param {Element} element
 * @param {string} [role] Its role, where the caller already has it.
 * @returns {string} On one line; empty if it has none.
 */
export function nameOf(element, role = roleOf(element)) {
  return nameIn(element, role, { last: '' });
}

/**
 * @param {Element} element
 * @returns {string[]} Its name as the source writes it, and then as any text-transform shows it.
 */
export function spellingsOf(element) {
  const role = roleOf(element);
  /** @type {Casing} */
  const casing = { last: '' };
  const name = nameIn(element, role, casing);
  if (!name) return [name];
  const written = casing.changed ? nameIn(element, role) : name;
  // An input button's value is drawn transformed, though its name is not.
  return [...new Set([written, name, recase(written, getComputedStyle(element).textTransform, element)])];
}

/**
 * @param {Element} element
 * @returns {string} The name that its content would give it, whatever its role, as the source writes it.
 */
export function contentName(element) {
  return collapse(contentOf(element, getComputedStyle(element), { named: element, seen: new Set([element]) }));
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {Casing} [casing]
 * @returns {string}
 */
function nameIn(element, role, casing) {
  const walk = { named: element, seen: new Set([element]), casing, hiddenToo: false };
  let name = givenName(element, walk);
  if (!name && NAMED_BY_CONTENT.has(role)) {
    const style = getComputedStyle(element);
    walk.hiddenToo = isHidden(element, style);
    name = collapse(contentOf(element, style, walk));
  }
  return name || collapse(hintOf(element));
}

/**
 * @param {Element} element
 * @returns {string} What names it when nothing else does.
 */
function hintOf(element) {
  // An empty alt says that there is nothing to name.
  if (tagOf(element) === 'img' && attr(element, 'alt') === '') return '';
  return attr(element, 'title') || attr(element, 'placeholder') || attr(element, 'aria-placeholder') || '';
}

/**
 * @param {Element} element
 * @returns {Element[]} The elements whose text names it.
 */
export function labelsOf(element) {
  const referenced = labelledBy(element);
  if (referenced.length > 0 || attr(element, 'aria-label')?.trim()) return referenced;
  return nativeLabels(element);
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function nativeLabels(element) {
  const tag = tagOf(element);
  const caption = element instanceof SVGElement ? ':scope > title' : CAPTIONS.get(tag);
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
  const referenced = walk.referenced ? [] : labelledBy(element);
  if (referenced.length > 0) {
    // An element may be one of its own labels.
    const seen = new Set(referenced.includes(element) ? [] : [element]);
    // A menu is often labelled by the very button that holds it.
    if (element !== walk.named) seen.add(walk.named);
    const name = joinLabels(referenced, { ...walk, seen, referenced: true });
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
  const texts = labels.map((label) => {
    if (tagOf(label) === 'title') return label.textContent;
    breakLine(walk);
    return partOf(label, { ...walk, hiddenToo: isHidden(label, getComputedStyle(label)) });
  });
  return collapse(texts.join(' '));
}

/**
 * @param {Element} element
 * @returns {string}
 */
function ownText(element) {
  // The tag rules most elements out, far sooner than instanceof would.
  const tag = tagOf(element);
  if (tag === 'input' && element instanceof HTMLInputElement) {
    if (element.type === 'image') return element.alt || element.value || element.title || 'Submit';
    const fallback = BUTTON_DEFAULTS.get(element.type);
    return fallback === undefined ? '' : (attr(element, 'value') ?? fallback);
  }
  if (tag === 'option' || tag === 'optgroup') return /** @type {HTMLOptionElement} */ (element).label ?? '';
  if (tag === 'table') return attr(element, 'summary') ?? '';
  if (tag === 'a') return element.getAttributeNS(XLINK, 'title') ?? '';
  return tag === 'img' || tag === 'area' ? (attr(element, 'alt') ?? '') : '';
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
function isHidden(element, style) {
  if (attr(element, 'aria-hidden') === 'true') return true;
  // One question settles most elements, and costs less than reading their style.
  if (checkVisibility.call(element, WITH_VISIBILITY)) return false;
  return style.display !== 'contents' || style.visibility !== 'visible';
}

/**
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string} What the element adds to the name of another.
 */
function partOf(element, walk) {
  const tag = tagOf(element);
  if (walk.seen.has(element) || UNSHOWN.has(tag) || UNSAID.has(tag)) return '';
  walk.seen.add(element);
  if (tag === 'br') return apart('', walk);
  if (!walk.hiddenToo && attr(element, 'inert') !== null) return '';
  const style = getComputedStyle(element);
  if (!walk.hiddenToo && isHidden(element, style)) {
    // Visibility is the one way of hiding that a child can undo.
    const mayShowChildren = attr(element, 'aria-hidden') !== 'true' && hasBox(element);
    return mayShowChildren
      ? nearChildren(element)
          .map((child) => (child instanceof Element ? partOf(child, walk) : ''))
          .join('')
      : '';
  }
  const role = roleOf(element);
  if (role === 'listbox' || role === 'combobox' || VALUE_ROLES.has(role))
    return apart(embeddedValue(element, walk) || givenName(element, walk) || hintOf(element), walk);
  if (tag === 'img' && !role) return '';
  if (role === 'group' && closestThroughHosts(ownerOf(element) ?? element, BRANCHES)) return '';
  const given = tag === 'slot' ? '' : givenName(element, walk);
  if (given) return apart(given, walk);
  if (CONTAINERS.has(role) && !walk.referenced) return '';
  const isInline = style.display === 'inline' || style.display === 'contents';
  if (!isInline) breakLine(walk);
  const content = contentOf(element, style, walk);
  const hint = content.trim() ? '' : hintOf(element);
  return isInline && !hint ? content : apart(hint || content, walk);
}

/**
 * @param {string} text
 * @param {Walk} walk
 * @returns {string} The text as words of its own.
 */
function apart(text, walk) {
  breakLine(walk);
  return ` ${text} `;
}

/** @param {Walk} walk */
function breakLine({ casing }) {
  if (casing) casing.last = '';
}

/**
 * @param {Element} control One that stands inside another's label.
 * @param {Walk} walk
 */
function embeddedValue(control, walk) {
  if (!is(control, '[role=listbox],[role=combobox]:has([role=option])') || tagOf(control) === 'select')
    return shownValue(control);
  const chosen = [...queryIn(control, '[role=option][aria-selected=true]')];
  // The same walk goes on, since an option may own or be labelled by its own list.
  return chosen.map((option) => partOf(option, { ...walk, hiddenToo: walk.hiddenToo || !hasBox(option) })).join(' ');
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Walk} walk
 * @returns {string}
 */
function contentOf(element, style, walk) {
  // A textarea's text is its first value, which may be a secret, and a style sheet can repeat an input's.
  const tag = tagOf(element);
  if (tag === 'textarea' || (tag === 'input' && isSecret(element))) return '';
  // Only what is drawn is transformed.
  const isDrawn = !walk.hiddenToo || hasBox(element);
  const transform = walk.casing && isDrawn ? style.textTransform : 'none';
  const before = generated(element, '::before');
  let text = before ? cased(before.text, isDrawn ? before.transform : 'none', element, walk) : '';
  for (const child of nearChildren(element)) {
    if (text.length > MAX_NAME_LENGTH) break;
    if (child instanceof Text) text += cased(child.data, transform, element, walk);
    else if (child instanceof Element && !ownerOf(child)) text += partOf(child, walk);
  }
  const after = generated(element, '::after');
  if (after) text += cased(after.text, isDrawn ? after.transform : 'none', element, walk);
  for (const owned of ownedBy(element)) {
    if (text.length > MAX_NAME_LENGTH) break;
    breakLine(walk);
    text += ` ${partOf(owned, walk)}`;
  }
  return text;
}

/**
 * @param {string} text
 * @param {string} transform
 * @param {Element} element
 * @param {Walk} walk
 * @returns {string}
 */
function cased(text, transform, element, { casing }) {
  if (!casing || !text) return text;
  const shown = recase(text, transform, element, casing.last);
  casing.changed ||= shown !== text;
  casing.last = text;
  return shown;
}

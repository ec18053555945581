// Roles as ARIA and the HTML mappings define them. Where Chrome has a role of its own (a date field,
// a summary, an editable region), the nearest ARIA role stands in.

import { attr, closestDeep, is, parentOf, referencedBy, setOf, tagOf } from './dom.js';
import { ownerOf } from './names/owners.js';

/** Roles that take input. */
export const CONTROL_ROLES = setOf(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio
  option radio searchbox slider spinbutton switch tab textbox treeitem`);

/** Every role that roleOf returns. */
export const ROLES = new Set([
  ...CONTROL_ROLES,
  ...setOf(`alert alertdialog application article banner blockquote caption cell code columnheader complementary
  contentinfo definition deletion dialog document emphasis feed figure form grid gridcell group heading img insertion
  list listitem log main mark marquee math menu menubar meter navigation note paragraph progressbar radiogroup region
  row rowgroup rowheader scrollbar search separator status strong subscript superscript table tablist tabpanel term
  time timer toolbar tooltip tree treegrid audio canvas iframe video comment suggestion sectionheader sectionfooter
  graphics-document graphics-object graphics-symbol`),
]);

/**
 * @param {string} pairs Each as key:value, separated by white space.
 * @returns {Map<string, string>}
 */
function mapOf(pairs) {
  return new Map([...setOf(pairs)].map((pair) => /** @type {[string, string]} */ (pair.split(':'))));
}

const BY_TAG = mapOf(`address:group article:article audio:audio blockquote:blockquote button:button
  canvas:canvas caption:caption code:code dd:definition del:deletion details:group dfn:term dialog:dialog dt:term
  dir:list em:emphasis fieldset:group figure:figure form:form frame:iframe h1:heading h2:heading h3:heading h4:heading h5:heading
  h6:heading hgroup:group hr:separator iframe:iframe ins:insertion li:listitem main:main mark:mark math:math menu:list
  meter:meter nav:navigation ol:list optgroup:group option:option output:status p:paragraph progress:progressbar
  s:deletion search:search strong:strong sub:subscript summary:button sup:superscript table:table tbody:rowgroup
  textarea:textbox tfoot:rowgroup thead:rowgroup time:time tr:row ul:list video:video`);

/** The parts of a drawing have these roles only once they are labelled. */
const BY_SVG_TAG = mapOf(`svg:img image:img g:group foreignObject:group circle:graphics-symbol ellipse:graphics-symbol
  line:graphics-symbol path:graphics-symbol polygon:graphics-symbol polyline:graphics-symbol rect:graphics-symbol`);

const BY_INPUT_TYPE = mapOf(`button:button checkbox:checkbox file:button hidden: image:button number:spinbutton
  radio:radio range:slider reset:button search:searchbox submit:button`);

const SYNONYMS = mapOf('image:img directory:list presentation:none generic:none');
const PARTS = setOf('li tr td th thead tbody tfoot');
const SECTIONS = 'article,aside,main,nav,section,[role=article],[role=complementary],[role=main],[role=navigation]';
/** What can take the focus, or has a global ARIA attribute, cannot be presentational. */
const KEEPS_ROLE = `a[href],button,input,select,textarea,summary,[tabindex],[aria-label],[aria-labelledby],[aria-describedby],
  [aria-description],[aria-details],[aria-controls],[aria-owns],[aria-live],[aria-current],[aria-keyshortcuts],[aria-roledescription]`;
const LISTS = 'ul,ol,menu,dir,[role=list],[role=directory]';
const NEED_NAME = setOf('region form');

/**
 * @param {string} role
 * @returns {string} The spelling that roleOf uses.
 */
export function canonicalRole(role) {
  const lower = role.toLowerCase();
  return SYNONYMS.get(lower) ?? lower;
}

/**
 * @param {Element} element
 * @returns {string} Empty for an element with no role of its own.
 */
export function roleOf(element) {
  const declared = declaredRole(element);
  if (declared !== 'none') return declared || implicitRole(element);
  return is(element, KEEPS_ROLE) ? implicitRole(element) : '';
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it is the outermost element of an editable region.
 */
function isEditingHost(element) {
  if (attr(element, 'contenteditable') === null) return false;
  return is(element, ':read-write') && !is(element, ':read-write > *');
}

/**
 * @param {Element} element
 * @returns {string}
 */
function declaredRole(element) {
  const roles = attr(element, 'role')?.split(/\s+/).map(canonicalRole);
  return roles?.find((role) => role === 'none' || (ROLES.has(role) && mayHave(element, role))) ?? '';
}

/**
 * Chrome also takes the role from an option or a tree item that is astray. They keep it here, as they still take clicks.
 * @param {Element} element
 * @param {string} role One that it declares.
 * @returns {boolean}
 */
function mayHave(element, role) {
  if (role === 'listitem') return isIn(element, `${LISTS},[role=group]`);
  return !NEED_NAME.has(role) || isLabelled(element);
}

/**
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean} Whether something around it matches, or its owner does.
 */
function isIn(element, selector) {
  return Boolean(closestDeep(parentOf(element), selector) ?? closestDeep(ownerOf(element) ?? null, selector));
}

/**
 * @param {Element} element
 * @returns {string}
 */
function implicitRole(element) {
  const tag = tagOf(element);
  if (tag === 'input' && element instanceof HTMLInputElement) {
    const role = BY_INPUT_TYPE.get(element.type) ?? 'textbox';
    return element.list && (role === 'textbox' || role === 'searchbox' || role === 'spinbutton') ? 'combobox' : role;
  }
  if (isEditingHost(element)) return 'textbox';
  if (PARTS.has(tag)) return partRole(element, tag);
  const drawn = BY_SVG_TAG.get(tag);
  if (drawn) return isLabelled(element) || element.querySelector(':scope > title') ? drawn : '';
  switch (tag) {
    case 'a':
    case 'area':
      return is(element, ':any-link') ? 'link' : '';
    case 'select': {
      const { multiple, size } = /** @type {HTMLSelectElement} */ (element);
      return size > 1 || (multiple && size !== 1) ? 'listbox' : 'combobox';
    }
    case 'img':
      return attr(element, 'alt') === '' && !isLabelled(element) ? '' : 'img';
    case 'section':
      return isLabelled(element) ? 'region' : '';
    case 'aside':
      return isLabelled(element) || !closestDeep(parentOf(element), 'article,aside,nav,section') ? 'complementary' : '';
    case 'header':
    case 'footer':
      // With no name, that of a section would only add a line to every card of an outline.
      if (closestDeep(parentOf(element), SECTIONS)) return isLabelled(element) ? `section${tag}` : '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    default:
      return BY_TAG.get(tag) ?? '';
  }
}

/**
 * @param {Element} element A part of a list or table, which has no role where the whole has none.
 * @param {string} tag
 * @returns {string}
 */
function partRole(element, tag) {
  const whole = tag === 'li' ? element.parentElement : element.closest('table');
  const wholeRole = whole ? declaredRole(whole) : '';
  if (wholeRole === 'none' || (tag === 'li' && !isIn(element, LISTS))) return '';
  if (tag === 'td') return wholeRole === 'grid' || wholeRole === 'treegrid' ? 'gridcell' : 'cell';
  if (tag !== 'th') return BY_TAG.get(tag) ?? '';
  const scope = attr(element, 'scope');
  if (scope) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const besideData = !element.closest('thead') && element.parentElement?.querySelector(':scope > td:not(:empty)');
  return besideData ? 'rowheader' : 'columnheader';
}

/**
 * @param {Element} element
 * @returns {Element[]} Those that its aria-labelledby names, or that a script has set in its place.
 */
export function labelledBy(element) {
  const ids = attr(element, 'aria-labelledby');
  if (ids === null) return [];
  if (ids) return referencedBy(element, 'aria-labelledby');
  // Setting the property leaves the attribute empty.
  return [...(Reflect.get(Element.prototype, 'ariaLabelledByElements', element) ?? [])];
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isLabelled(element) {
  return Boolean(attr(element, 'aria-label')?.trim() || labelledBy(element).length || attr(element, 'title')?.trim());
}

// Matching by the words that a person sees.

import {
  attr,
  childrenOf,
  closestDeep,
  containsDeep,
  hasBox,
  isVisible,
  queryDeep,
  rectOf,
  setOf,
  tagOf,
  UNSHOWN,
} from '../dom.js';
import { nearChildren } from '../shown.js';
import { collapse, squeeze } from '../strings.js';

/**
 * @typedef {object} Phrase
 * @property {string} text
 * @property {boolean} exact The whole text, in the same case. Otherwise any part of it, in any case.
 */

/** @typedef {[element: Element, text: string]} Candidate */

const BLOCKS = setOf(`address article aside blockquote br button dd details div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hr input label legend li main nav ol option p pre section select summary table td th tr ul`);
const INPUT_BUTTONS = setOf('button submit reset');

/** @param {Element} element Such as one that is kept for screen readers, or a drawer that has slid away. */
function isParked(element) {
  const { right, bottom, width, height } = rectOf(element);
  const isSpeck = hasBox(element) && width <= 1 && height <= 1;
  return isSpeck || right + scrollX < 0 || bottom + scrollY < 0;
}

/**
 * @param {Element[]} elements
 * @returns {Element[]} Those that a person would take the words to mean: drawn, exposed, in the open modal and on the screen.
 */
export function preferVisible(elements) {
  /** @type {((element: Element) => boolean)[]} */
  const preferences = [
    isVisible,
    (element) => !closestDeep(element, '[aria-hidden=true],[inert]'),
    (element) => !isParked(element),
  ];
  let best = elements;
  const narrow = (/** @type {(element: Element) => boolean} */ prefers) => {
    const preferred = best.length > 1 ? best.filter(prefers) : best;
    if (preferred.length > 0) best = preferred;
  };
  preferences.forEach(narrow);
  const modal = best.length > 1 && queryDeep('dialog:modal,[aria-modal=true]').findLast(isVisible);
  if (modal) narrow((element) => containsDeep(modal, element));
  return best;
}

/**
 * Whole matches win even when hidden: "Save" in a closed menu must not turn into a click on "Save and delete".
 * @param {Candidate[]} candidates
 * @param {Phrase} phrase
 * @returns {Element[]} The whole matches, or failing those the partial ones.
 */
export function bestMatches(candidates, { text, exact }) {
  const wanted = exact ? collapse(text) : collapse(text).toLowerCase();
  /** @type {Set<Element>[]} */
  const [whole, partial] = [new Set(), new Set()];
  for (const [element, raw] of candidates) {
    const have = exact ? collapse(raw) : collapse(raw).toLowerCase();
    // A label's colon or required mark is no part of what it says.
    if (have === wanted || (!exact && have.replace(/[ :*]{1,4}$/, '') === wanted)) whole.add(element);
    else if (!exact && have.includes(wanted)) partial.add(element);
  }
  return [...(whole.size > 0 ? whole : partial)];
}

/**
 * @param {Node} label
 * @returns {string} Its text without that of the fields in it. Asks for no style, so it is quick.
 */
export function labelText(label) {
  if (label instanceof Text) return label.data;
  if (!(label instanceof Element)) return '';
  const tag = tagOf(label);
  if (UNSHOWN.has(tag) || tag === 'select' || tag === 'textarea') return '';
  const text = nearChildren(label).map(labelText).join('');
  return BLOCKS.has(tag) ? ` ${text} ` : text;
}

/**
 * Lays the scope's text out as one string, so that a phrase may run across elements.
 * @param {Element} scope
 * @param {Phrase} phrase
 * @returns {Candidate[]} The deepest element around each place where the phrase stands.
 */
export function textCandidates(scope, { text, exact }) {
  /** @typedef {{element: Element, start: number, end: number, parent?: Span}} Span */
  /** @type {{text: string, end: number, span: Span}[]} */
  const pieces = [];
  let length = 0;
  let afterSpace = true;

  /** @type {(raw: string, span: Span) => void} */
  const add = (raw, span) => {
    let piece = raw === ' ' ? raw : squeeze(exact ? raw : raw.toLowerCase());
    if (afterSpace) piece = piece.trimStart();
    if (!piece) return;
    afterSpace = piece.endsWith(' ');
    length += piece.length;
    pieces.push({ text: piece, end: length, span });
  };
  /** @type {(element: Element, parent?: Span) => void} */
  const visit = (element, parent) => {
    const tag = tagOf(element);
    if (UNSHOWN.has(tag) || tag === 'textarea') return;
    const span = tag === 'slot' && parent ? parent : { element, start: length, end: length, parent };
    if (BLOCKS.has(tag)) add(' ', span);
    if (tag === 'input' && INPUT_BUTTONS.has(attr(element, 'type') ?? '')) add(attr(element, 'value') ?? '', span);
    for (const child of childrenOf(element)) {
      if (child instanceof Text) add(child.data, span);
      else if (child instanceof Element) visit(child, span);
    }
    if (BLOCKS.has(tag)) add(' ', span);
    span.end = length;
  };
  visit(scope);

  const all = pieces.map((piece) => piece.text).join('');
  const wanted = collapse(exact ? text : text.toLowerCase());
  /** @type {Set<Span>} */
  const spans = new Set();
  let index = 0;
  for (let at = wanted ? all.indexOf(wanted) : -1; at >= 0; at = all.indexOf(wanted, at + wanted.length)) {
    while (pieces[index].end <= at) index++;
    let { span } = pieces[index];
    while (span.end < at + wanted.length && span.parent) span = span.parent;
    spans.add(span);
  }
  return [...spans].map(({ element, start, end }) => [element, all.slice(start, end)]);
}

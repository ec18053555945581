// Tells code editors and terminals from plain fields. They keep a document of their own, and draw only the part in view.

import { attr, closestDeep, containsDeep, hasBox, is, parentOf, queryDeep, rectOf, rootsIn } from '../dom.js';

const INPUTS = 'textarea,[contenteditable]:not([contenteditable=false]),[role=textbox]';
/** No person could write in a text area as narrow as this. */
const MAX_PROXY_WIDTH = 32;
const MIN_EDITOR_WIDTH = 100;
const MIN_EDITOR_HEIGHT = 12;
/** A wrapper may add a frame, a gutter or a toolbar, and still stand for its editor. */
const MAX_WRAPPER_RATIO = 1.6;
const MONOSPACE = /mono|consol|courier|menlo|monaco/i;

/**
 * @param {Element} element
 * @returns {boolean} Whether it only catches the keys for something that a script draws.
 */
export function isProxy(element) {
  if (/** @type {{editContext?: object}} */ (element).editContext) return !is(element, '[contenteditable]');
  if (!(element instanceof HTMLTextAreaElement) || is(element, '[readonly][aria-hidden=true]')) return false;
  const { opacity, visibility, zIndex } = getComputedStyle(element);
  if (!hasBox(element) || visibility !== 'visible') return false;
  const isOutOfSight = opacity === '0' || Number(zIndex) < 0 || rectOf(parentOf(element) ?? element).height === 0;
  return rectOf(element).width <= MAX_PROXY_WIDTH || (isOutOfSight && rectOf(element).height < 2 * MAX_PROXY_WIDTH);
}

/** @param {Element} element */
export function isCode(element) {
  const { fontFamily, whiteSpace } = getComputedStyle(element);
  return /^(pre(?!-line)|break-spaces)/.test(whiteSpace) && MONOSPACE.test(fontFamily);
}

/** @param {Element} element */
export function isEditorInput(element) {
  if (!is(element, INPUTS)) return false;
  if (element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement) return isProxy(element);
  return (
    isProxy(element) || isCode(element) || (attr(element, 'data-language') !== null && is(element, '[role=textbox]'))
  );
}

/** @param {Element} input A terminal passes each key on to a program, so it can be sent no shortcut. */
export function isTerminal(input) {
  return /term/i.test(attr(input, 'class') ?? '') || /terminal/i.test(attr(input, 'aria-label') ?? '');
}

/**
 * @param {Element} input
 * @returns {Element} What is drawn for it.
 */
export function surfaceOf(input) {
  if (!isProxy(input)) return input;
  for (let above = parentOf(input); above; above = parentOf(above)) {
    const { width, height } = rectOf(above);
    if (width >= MIN_EDITOR_WIDTH && height >= MIN_EDITOR_HEIGHT) return above;
  }
  return input;
}

/** @param {Element} [scope] */
export function editorsIn(scope) {
  return queryDeep(INPUTS, rootsIn(scope)).filter((input) => hasBox(input) && isEditorInput(input));
}

/**
 * @param {Element} element
 * @returns {Element | undefined} The input of the one editor that it is, or wraps.
 */
export function editorIn(element) {
  const [input, other] = isEditorInput(element) ? [element] : editorsIn(element);
  return other ? undefined : input;
}

/**
 * @param {Element} element
 * @returns {Element | undefined} As editorIn, unless it has much else to show.
 */
export function editorFilling(element) {
  const input = editorIn(element);
  if (!input || input === element) return input;
  const [box, surface] = [rectOf(element), rectOf(surfaceOf(input))];
  const pane = closestDeep(input, '[class*=editor i]');
  const isOwnFrame = pane !== null && containsDeep(pane, element);
  const fills = box.height <= MAX_WRAPPER_RATIO * Math.max(surface.height, pane ? rectOf(pane).height : 0);
  return !is(element, 'html,body') && (isOwnFrame || fills) ? input : undefined;
}

// What of an element's content the page shows. The outline and the readers agree on it.

import { attr, childrenOf, hasBox, rectOf, setOf, tagOf, UNSHOWN } from './dom.js';
import { withinDepth } from './read/depth.js';

// What these hold is a value or a fallback, and not text of the page.
const OPAQUE = setOf('textarea select iframe frame video audio canvas progress meter');

/**
 * @param {Element} element
 * @returns {boolean} Whether it or anything in it can be drawn.
 */
export function isRendered(element) {
  if (hasBox(element)) return !UNSHOWN.has(tagOf(element));
  return getComputedStyle(element).display === 'contents';
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {Node[]} Its children, less those that it hides itself. An element among them may still be hidden.
 */
export function shownChildren(element, style) {
  return withinDepth(element, ownShownChildren(element, style), renderedChildren);
}

/**
 * @param {Element} element
 * @returns {Node[]} Its children, hidden ones too, for a walk that recurses.
 */
export function nearChildren(element) {
  return withinDepth(element, childrenOf(element), renderedChildren);
}

/** @param {Element} element */
function renderedChildren(element) {
  return isRendered(element) ? ownShownChildren(element, getComputedStyle(element)) : [];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {Node[]}
 */
function ownShownChildren(element, style) {
  const tag = tagOf(element);
  if (OPAQUE.has(tag) || style.contentVisibility === 'hidden') return [];
  const children = childrenOf(element);
  if (children.length === 0) return children;
  if (tag !== 'html' && tag !== 'body' && style.overflowY !== 'visible' && isShut(element, style))
    return children.filter(escapesClipping);
  const hidesText = style.visibility !== 'visible' || (tag === 'details' && attr(element, 'open') === null);
  return hidesText ? children.filter((child) => child instanceof Element) : children;
}

/**
 * @param {Element} element One that clips its content.
 * @param {CSSStyleDeclaration} style
 * @returns {boolean} Whether it is shrunk to nothing, as a closed accordion is.
 */
function isShut(element, style) {
  const { width, height } = rectOf(element);
  return (width === 0 || height === 0) && style.display !== 'contents' && style.display !== 'inline';
}

/**
 * @param {Node} node
 * @returns {boolean}
 */
function escapesClipping(node) {
  return node instanceof Element && /^(fixed|absolute)$/.test(getComputedStyle(node).position);
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it is a frame that is big enough to show anything.
 */
export function isShownFrame(element) {
  if (!(element instanceof HTMLIFrameElement) && tagOf(element) !== 'frame') return false;
  const { width, height } = rectOf(element);
  return width > 1 && height > 1;
}

// The text of a block of code, with its indents and empty lines, however its lines are drawn.

import { childrenOf, rectOf, tagOf } from '../dom.js';
import { isRendered } from '../shown.js';

/**
 * @param {Element} element
 * @param {{top: number, text: string}[]} lines
 */
function collectLines(element, lines) {
  const isBlock = (/** @type {Node} */ node) =>
    node instanceof Element && tagOf(node) !== 'span' && !/^(inline|contents)/.test(getComputedStyle(node).display);
  const children = childrenOf(element).filter(
    (child) => !(child instanceof Element) || (isRendered(child) && tagOf(child) !== 'textarea'),
  );
  if (children.some(isBlock)) {
    for (const child of children) {
      if (child instanceof Element) collectLines(child, lines);
      else if (child instanceof Text && child.data.trim())
        lines.push({ top: lines.at(-1)?.top ?? 0, text: child.data });
    }
  } else if (
    children.length > 0 &&
    element instanceof HTMLElement &&
    getComputedStyle(element).visibility === 'visible'
  ) {
    lines.push({ top: Math.round(rectOf(element).top), text: element.innerText.replace(/\n$/, '') });
  }
}

/** @param {Element} element */
export function codeIn(element) {
  /** @type {{top: number, text: string}[]} */
  const lines = [];
  collectLines(element, lines);
  // An editor keeps the lines that it draws in any order.
  return lines
    .sort((a, b) => a.top - b.top)
    .map(({ text }) => text.replaceAll('\u00a0', ' '))
    .join('\n');
}

/** @param {Element} element */
export function countLines(element) {
  /** @type {{top: number, text: string}[]} */
  const lines = [];
  collectLines(element, lines);
  return new Set(lines.map(({ top }) => top)).size;
}

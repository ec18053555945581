// What a frame draws, as a flat list of elements for broker/internal/ops/baseline to compare.

import { shortSelector } from './describe.js';
import { attr, pageRoot, tagOf } from './dom.js';
import { Fault } from './fault.js';
import { isOverlay } from './inspect/overlay.js';
import { attributesOf, ownText, statesOf } from './inspect/query.js';
import { checkProperties, stylesOf } from './inspect/styles.js';
import { locate } from './locate.js';
import { NAMED_BY_CONTENT, nameOf } from './names.js';
import { elementOf, numberOf } from './refs.js';
import { roleOf } from './roles.js';
import { isRendered, isShownFrame, shownChildren } from './shown.js';
import { clip } from './strings.js';

const MAX_VALUE_LENGTH = 300;
const MAX_TAG_LENGTH = 60;
// Not style, nor data-* at large: frameworks keep their own counters and hashes there.
const ATTRIBUTES = `id class name type href src alt title placeholder action for lang open data-testid data-state
  aria-label aria-expanded aria-selected aria-pressed aria-current aria-hidden aria-busy`.split(/\s+/);

/**
 * @param {string} text
 * @returns {string} Clipped, with a checksum of what was cut off, so that a change there still shows.
 */
function bounded(text) {
  if (text.length <= MAX_VALUE_LENGTH) return text.toWellFormed();
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) >>> 0;
  return `${clip(text, MAX_VALUE_LENGTH)}#${sum.toString(36)}`;
}

/**
 * @param {Element} element
 * @param {Node[]} children
 * @param {string[]} styles
 * @returns {Record<string, string>}
 */
function factsOf(element, children, styles) {
  const role = roleOf(element);
  const said = {
    role,
    // A name from content would repeat each change of the text inside.
    label: role && !NAMED_BY_CONTENT.has(role) ? nameOf(element, role) : '',
    text: ownText(element, children),
    state: statesOf(element).join(' '),
  };
  const facts = Object.entries(said).filter(([, value]) => value);
  facts.push(...Object.entries(attributesOf(element, ATTRIBUTES, Infinity)));
  for (const [property, value] of Object.entries(styles.length ? stylesOf(element, styles) : {}))
    facts.push([`style ${property}`, value]);
  return Object.fromEntries(facts.map(([name, value]) => [name, bounded(value)]));
}

/**
 * @param {number} scope An element's number, or 0 for the whole frame.
 * @param {{property?: string[], ignore?: string[]}} wanted
 * @param {number} limit
 */
export function record(scope, { property: styles = [], ignore = [] }, limit) {
  checkProperties(styles);
  const ignored = new Set(ignore.flatMap((selector) => locate(selector)));
  const root = scope ? elementOf(scope) : pageRoot();
  /** @type {object[]} */
  const nodes = [];
  /** @type {(element: Element, parent: number) => void} */
  const visit = (element, parent) => {
    if (element !== root && (!isRendered(element) || ignored.has(element) || isOverlay(element))) return;
    if (nodes.length >= limit)
      throw new Fault(
        'too_large',
        'the page draws too many elements for a baseline',
        'Give a `target`, or `ignore` its long lists.',
      );
    const style = getComputedStyle(element);
    const children = isRendered(element) ? shownChildren(element, style) : [];
    const facts = factsOf(element, children, styles);
    if (style.visibility !== 'visible' || !isRendered(element)) facts.hidden = 'true';
    const at = nodes.length;
    nodes.push({
      parent,
      number: numberOf(element),
      tag: clip(tagOf(element), MAX_TAG_LENGTH),
      selector: shortSelector(element),
      key: bounded(attr(element, 'data-testid') ?? attr(element, 'id') ?? ''),
      isFrame: isShownFrame(element),
      facts,
    });
    for (const child of children) if (child instanceof Element) visit(child, at);
  };
  visit(root, -1);
  return nodes;
}

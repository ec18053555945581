// The page as HTML, in two forms: its source, and only what it shows.

import { attr, is, pageRoot, setOf, shadowRootOf, tagOf } from '../dom.js';
import { isCode } from '../editor/find.js';
import { elementOf } from '../refs.js';
import { isSecret, MASK } from '../secrets.js';
import { isRendered, isShownFrame, shownChildren } from '../shown.js';
import { codeIn } from './code.js';
import { Parts } from './parts.js';
import { fieldText } from './text.js';

const VOID = setOf('area base br col embed hr img input link meta source track wbr');
const RAW_TEXT = setOf('script style');
// Tags whose content would be parsed otherwise, or dropped, on its way to Markdown.
const AS_BLOCK = setOf('html body form fieldset dialog details summary');
const AS_INLINE = setOf('button label slot select textarea input object');
const INLINE = setOf('a abbr b cite code data del em i ins mark output s small span strong sub sup time u');
// What tells an article from its surroundings, and what Markdown needs.
const KEPT_ATTRIBUTES = ['id', 'class', 'role', 'alt', 'colspan', 'rowspan', 'start', 'rel', 'itemprop'];
const childNodes = /** @type {() => NodeListOf<ChildNode>} */ (
  Object.getOwnPropertyDescriptor(Node.prototype, 'childNodes')?.get
);

/**
 * @param {string} text
 * @returns {string}
 */
function escapeText(text) {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/**
 * @param {string} name
 * @param {string | null} value
 * @returns {string}
 */
function attribute(name, value) {
  return value === null ? '' : ` ${name}="${escapeText(value).replaceAll('"', '&quot;')}"`;
}

/**
 * @param {Element} element
 * @param {string} name
 * @returns {string | null} The attribute, masked if it may hold a secret.
 */
export function shownAttribute(element, name) {
  const value = attr(element, name);
  if (!value) return value;
  // A frame's source may hold a filled password field.
  if (name.toLowerCase() === 'srcdoc') return '…';
  if (!isSecret(element)) return value;
  const held = /** @type {HTMLInputElement} */ (element).value;
  return /value/i.test(name) || (value === held && name.toLowerCase().startsWith('data-')) ? MASK : value;
}

/**
 * The live DOM, with shadow roots in their declarative form and secrets masked.
 * @param {number} scope An element's number, or 0 for the whole frame.
 * @returns {import('./parts.js').Content}
 */
export function sourceHTML(scope) {
  const parts = new Parts();
  // What is left to write, last first. It stands in for recursion, which a deep page would overflow.
  /** @type {(() => void)[]} */
  const rest = [];
  /** @type {(nodes: Iterable<Node>, parentTag: string, secret: boolean, end: string) => void} */
  const writeNext = (nodes, parentTag, secret, end) => {
    rest.push(() => parts.add(end));
    for (const node of [...nodes].reverse()) rest.push(() => write(node, parentTag, secret));
  };
  /** @type {(node: Node, parentTag: string, secret: boolean) => void} */
  const write = (node, parentTag, secret) => {
    if (node instanceof Text) {
      if (secret && parentTag === 'textarea') parts.add(MASK);
      else parts.add(RAW_TEXT.has(parentTag) ? node.data : escapeText(node.data));
    }
    if (!(node instanceof Element)) return;
    const tag = tagOf(node);
    const inSecret = secret || isSecret(tag === 'option' ? (node.closest('select') ?? node) : node);
    const names = Element.prototype.getAttributeNames.call(node).filter((name) => !(inSecret && name === 'selected'));
    parts.add(`<${tag}${names.map((name) => attribute(name, shownAttribute(node, name))).join('')}>`);
    if (VOID.has(tag)) return;
    writeNext(childNodes.call(node instanceof HTMLTemplateElement ? node.content : node), tag, inSecret, `</${tag}>`);
    const root = shadowRootOf(node);
    if (root) {
      parts.add(`<template shadowrootmode="${root.mode}">`);
      writeNext(root.childNodes, '', false, '</template>');
    }
  };
  write(scope ? elementOf(scope) : pageRoot(), '', false);
  while (rest.length > 0) rest.pop()?.();
  return parts.done();
}

/**
 * What is drawn, as plain HTML with absolute addresses: the input for Markdown, links and headings.
 * @param {number} scope An element's number, or 0 for the whole frame.
 * @returns {import('./parts.js').Content}
 */
export function shownHTML(scope) {
  const parts = new Parts();
  /** @type {(element: Element) => void} */
  const write = (element) => {
    if (!isRendered(element)) return;
    const style = getComputedStyle(element);
    const isSeen = style.visibility === 'visible';
    const tag = isSeen ? plainTag(element, style) : 'span';
    if (isSeen && tag === 'div' && is(element, '[role=textbox],[contenteditable]') && isCode(element)) {
      parts.add(`<pre><code>${escapeText(codeIn(element))}</code></pre>`);
      return;
    }
    parts.add(`<${tag}${isSeen ? attributesOf(element) : ''}>`);
    if (VOID.has(tag)) return;
    if (isSeen && isShownFrame(element)) parts.addFrame(element);
    const value = isSeen && fieldText(element);
    if (value) parts.add(` ${escapeText(value)} `);
    for (const child of shownChildren(element, style)) {
      if (child instanceof Element) write(child);
      else if (child instanceof Text) parts.add(escapeText(child.data));
    }
    parts.add(`</${tag}>${isSetApart(tag, style) ? ' ' : ''}`);
  };
  const root = scope ? elementOf(scope) : pageRoot();
  // A parser drops the parts of a table that stand outside one.
  const isTablePart = /^(thead|tbody|tfoot|tr)$/.test(tagOf(root));
  if (isTablePart) parts.add('<table>');
  write(root);
  if (isTablePart) parts.add('</table>');
  return parts.done();
}

/**
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 * @returns {boolean} Whether it has a box of its own, as a flex item has, though its tag would run on with the next.
 */
function isSetApart(tag, { display }) {
  return display.startsWith('inline-') || (INLINE.has(tag) && display !== 'inline' && display !== 'contents');
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {string}
 */
function plainTag(element, style) {
  const tag = tagOf(element);
  if (attr(element, 'role') === 'heading' && !/^h\d$/.test(tag))
    return `h${/^[1-6]$/.exec(attr(element, 'aria-level') ?? '') ?? 2}`;
  if (AS_BLOCK.has(tag) || tag.endsWith('frame')) return 'div';
  const isPlain = element instanceof HTMLElement && /^[a-z][a-z\d]*$/.test(tag) && !AS_INLINE.has(tag);
  if (isPlain) return tag;
  return /^(inline|contents)/.test(style.display) || element instanceof SVGElement ? 'span' : 'div';
}

/**
 * @param {Element} element
 * @returns {string}
 */
function attributesOf(element) {
  const kept = KEPT_ATTRIBUTES.map((name) => attribute(name, attr(element, name))).join('');
  if (element instanceof HTMLAnchorElement && element.href && element.protocol !== 'javascript:') {
    return (
      kept +
      attribute('href', element.href) +
      attribute('aria-label', attr(element, 'aria-label') ?? attr(element, 'title'))
    );
  }
  if (element instanceof HTMLImageElement) {
    const source = element.currentSrc || element.src;
    return kept + attribute('src', source.startsWith('data:') ? 'data:,' : source);
  }
  return kept;
}

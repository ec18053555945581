// What tells apart a control that has no name.

import { attr, childrenOf, is, isVisible, parentOf, queryIn, rectOf } from '../dom.js';
import { textOf } from '../read/text.js';
import { collapse, quote } from '../strings.js';

/** What the page marks as something to drag: natively, in ARIA, or as jQuery UI does. */
export const DRAGGABLE = `[draggable=true],[aria-grabbed],[aria-roledescription=draggable],[aria-roledescription=sortable],
  .ui-draggable-handle,.ui-sortable-handle,.ui-resizable-handle`;

const MAX_LENGTH = 40;
// How far up a label's text is looked for, and how long a text may be and still be a label.
const MAX_LEVELS = 3;
const MAX_LABEL_LENGTH = 80;
const MAX_PARTS = 4;

const CONTROLS = 'a[href],button,input,select,textarea,[contenteditable],[role=button],[role=textbox]';
const FIELD_ROLES = /^(textbox|searchbox|combobox|listbox|spinbutton|slider|checkbox|radio|switch)$/;
const LABELLED_AFTER = /^(checkbox|radio|switch)$/;

const ICON_CLASS =
  /(?:^|\s)(?:fa|bi|mdi|pi|ri|ti|lucide|octicon|codicon|feather|glyphicon|(?:ui-)?icon)-([a-z][\w-]*)|(?:^|\s)([a-z][\w-]*?)-icon(?=\s|$)/g;
const ICON_STYLE = /^(solid|regular|light|brands|fw|xs|sm|md|lg|xl|only|button|btn|ui|svg|inline.*|wrapper|container)$/;
const FILE_NAME = /([\w-]+)\.(?:svg|png|gif|jpe?g|webp)\b/;

/** Hues in degrees, each up to its bound. */
const HUES = Object.entries({
  red: 15,
  orange: 45,
  yellow: 70,
  green: 165,
  cyan: 195,
  blue: 260,
  purple: 290,
  magenta: 345,
});
const SHAPES = new Map(Object.entries({ rect: 'rectangle', path: 'shape', polyline: 'line' }));

/**
 * @param {Element} element
 * @param {string} role
 * @returns {string[]}
 */
export function cluesTo(element, role) {
  const isField = FIELD_ROLES.test(role);
  const icon = isField ? '' : iconOf(element);
  if (icon) return [`icon=${quote(icon, MAX_LENGTH)}`];
  const source = ['href', 'data-testid', 'name', 'id', 'class'].find((name) => attr(element, name));
  const clues = source ? [`${source.replace('data-', '')}=${quote(attr(element, source) ?? '', MAX_LENGTH)}`] : [];
  if (source === 'href' || (isField && attr(element, 'placeholder'))) return clues;
  const beside = element instanceof SVGElement ? '' : textBeside(element, LABELLED_AFTER.test(role));
  if (beside) clues.unshift(`near=${quote(beside, MAX_LENGTH)}`);
  return isField ? clues : [...clues, looksOf(element)];
}

/** @param {Element} element */
function iconOf(element) {
  for (const part of [element, ...[...queryIn(element, 'svg,use,img,i,span')].slice(0, MAX_PARTS)]) {
    const classes = [...(attr(part, 'class') ?? '').matchAll(ICON_CLASS)].map((match) => match[1] ?? match[2]);
    const { content, backgroundImage, maskImage } = getComputedStyle(part);
    const pictures = `${attr(part, 'src')} ${content} ${backgroundImage} ${maskImage}`;
    const name =
      attr(part, 'data-icon') ||
      /^(\w+)Icon$/.exec(attr(part, 'data-testid') ?? '')?.[1] ||
      (is(part, 'use') && (attr(part, 'href') ?? attr(part, 'xlink:href'))?.split('#')[1]) ||
      classes.find((each) => !ICON_STYLE.test(each)) ||
      (!pictures.includes('data:') && FILE_NAME.exec(pictures)?.[1]);
    if (name) return name;
  }
  return '';
}

/**
 * @param {Element} element
 * @param {boolean} after Whether such a control's label usually follows it.
 * @returns {string} The nearest text that no other control stands before.
 */
function textBeside(element, after) {
  for (
    let level = 0, at = element, parent = parentOf(at);
    parent && level < MAX_LEVELS;
    level++, at = parent, parent = parentOf(at)
  ) {
    const siblings = childrenOf(parent);
    const index = siblings.indexOf(at);
    const sides = [
      siblings.slice(Math.max(0, index - MAX_PARTS), index).reverse(),
      siblings.slice(index + 1, index + 1 + MAX_PARTS),
    ];
    const text = (after ? sides.reverse() : sides).map(firstText).find(Boolean);
    if (text) return text;
    if (is(parent, 'body,form,tr,li') || queryIn(parent, CONTROLS).length > 1) break;
  }
  return '';
}

/** @param {Node[]} nodes */
function firstText(nodes) {
  for (const node of nodes) {
    const isElement = node instanceof Element;
    if (isElement && (is(node, CONTROLS) || queryIn(node, CONTROLS).length > 0)) break;
    if ((node.textContent?.trim().length ?? 0) > MAX_LABEL_LENGTH) break;
    const text = isElement ? isVisible(node) && textOf(node) : node instanceof Text && collapse(node.data);
    if (text) return text;
  }
  return '';
}

/**
 * @param {Element} element
 * @returns {string} Such as `red circle 20x20 at 40,15`: its size, and its middle in the viewport.
 */
function looksOf(element) {
  const style = getComputedStyle(element);
  const { left, top, width, height } = rectOf(element);
  const isDrawn = element instanceof SVGGeometryElement;
  const isRound = Number.parseFloat(style.borderRadius) >= (style.borderRadius.endsWith('%') ? 50 : width / 2);
  let shape = isDrawn ? (SHAPES.get(element.localName) ?? element.localName) : isRound ? 'circle' : '';
  if (element instanceof SVGPolygonElement && element.points.numberOfItems === 3) shape = 'triangle';
  const colour = colourName(isDrawn ? style.fill : style.backgroundColor) || (isDrawn ? colourName(style.stroke) : '');
  const [x, y] = [left + width / 2, top + height / 2].map(Math.round);
  return [colour, shape, `${Math.round(width)}x${Math.round(height)} at ${x},${y}`].filter(Boolean).join(' ');
}

/**
 * @param {string} computed
 * @returns {string} The plain word nearest to it; nothing for what is transparent.
 */
function colourName(computed) {
  const [r, g, b, alpha = 1] = computed.startsWith('rgb') ? (computed.match(/[\d.]+/g)?.map(Number) ?? []) : [];
  if (r === undefined || alpha < 0.2) return '';
  const [most, least] = [Math.max(r, g, b), Math.min(r, g, b)];
  if (most - least < 30) return most < 60 ? 'black' : least > 230 ? 'white' : 'grey';
  const hue = (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * (180 / Math.PI) + 360) % 360;
  const name = HUES.find(([, bound]) => hue < bound)?.[0] ?? 'red';
  if (name === 'red' && least > 150) return 'pink';
  return (most < 170 && { orange: 'brown', yellow: 'olive', magenta: 'purple', cyan: 'teal' }[name]) || name;
}

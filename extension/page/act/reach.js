// Whether the mouse can reach an element, and at which point.

import { describe } from '../describe.js';
import { closestDeep, containsDeep, is, isVisible, parentOf, rectOf, shadowRootOf } from '../dom.js';
import { Fault } from '../fault.js';

/** A control smaller than this is kept for screen readers, and something else is drawn for it. */
const MIN_USABLE_SIDE = 4;
/** Places to try inside a box, as fractions of its size, when its middle is covered. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];
const MAX_BOXES = 4;
/** What takes more of the screen than this is an overlay, and no control's own drawing. */
const MAX_DRAWING_SHARE = 0.25;
const PASSES_CLICKS_UP = 'a[href],button,label,summary,[role=button],[role=link],[role=option],[role=menuitem]';
const OVERLAYS = 'dialog,[role=dialog],[role=alertdialog],[aria-modal=true],[popover]';
const { getClientRects, scrollIntoView } = Element.prototype;
/** @type {(options: ScrollToOptions) => void} */
const scrollBy = Element.prototype.scrollBy;

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {Point} point
 * @returns {Element | null} The innermost element there, through closed shadow roots too.
 */
export function elementAt({ x, y }) {
  let element = Document.prototype.elementFromPoint.call(document, x, y);
  while (element) {
    const inner = shadowRootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || !containsDeep(element, inner)) break;
    element = inner;
  }
  return element;
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return labels instanceof NodeList ? [...labels] : [];
}

/**
 * @param {Element} element
 * @param {Element | null} hit
 * @param {boolean} loosely For a field, whose wrapper commonly lies over it or around it.
 * @returns {boolean} Whether a press on hit works the element.
 */
export function reaches(element, hit, loosely) {
  if (!hit) return false;
  if (containsDeep(element, hit)) return true;
  // A link inside a label takes the click for itself.
  if (labelsOf(element).some((label) => containsDeep(label, hit))) return !closestDeep(hit, 'label a[href]');
  if (containsDeep(hit, element) && (loosely ? !is(hit, 'html,body') : closestDeep(hit, PASSES_CLICKS_UP))) return true;
  return isOwnDrawing(element, hit);
}

/**
 * @param {Element} element
 * @param {Element} hit Which is not in it.
 * @returns {boolean} Whether hit is the shape behind a caption, or what is drawn over a transparent checkbox.
 */
function isOwnDrawing(element, hit) {
  const { pointerEvents, opacity } = getComputedStyle(element);
  const isCaption = pointerEvents === 'none' && !closestDeep(element, `${PASSES_CLICKS_UP},input,select,textarea`);
  if (!isCaption && !(is(element, '[type=checkbox],[type=radio]') && opacity === '0')) return false;
  const group = (element instanceof SVGElement && closestDeep(parentOf(element), 'g,svg')) || parentOf(element);
  if (!group || is(group, 'html,body') || !containsDeep(group, hit)) return false;
  const { width, height } = rectOf(hit);
  return width * height < innerWidth * innerHeight * MAX_DRAWING_SHARE && (hit !== group || takesClicks(hit));
}

/** @param {Element} element */
function takesClicks(element) {
  return is(element, '[onclick]') || getComputedStyle(element).cursor === 'pointer';
}

/** @param {Element} element */
function isUsable(element) {
  const { width, height, right, bottom } = rectOf(element);
  const parkedOffPage = right + scrollX < 0 || bottom + scrollY < 0;
  return isVisible(element) && Math.min(width, height) >= MIN_USABLE_SIDE && !parkedOffPage;
}

/**
 * @param {Element} element
 * @param {boolean} loosely
 * @returns {Element} What is drawn for the element: itself, or the label or wrapper of a hidden control.
 */
export function faceOf(element, loosely) {
  if (isUsable(element)) return element;
  const isToggle = is(element, 'input[type=checkbox],input[type=radio],input[type=file]');
  const label = isToggle ? labelsOf(element).find(isUsable) : undefined;
  if (label) return label;
  if (!isVisible(element)) throw new Fault('not_visible', `${describe(element)} is not visible`);
  const wrapper = loosely ? parentOf(element) : null;
  return wrapper && isUsable(wrapper) ? wrapper : element;
}

/**
 * @param {Element} face
 * @param {Point} [offset] From its top left corner.
 * @returns {Point[]} Points of it that are inside the viewport, the best first.
 */
function pointsOf(face, offset) {
  if (offset) {
    const { left, top } = rectOf(face);
    return [{ x: left + offset.x, y: top + offset.y }].filter(isInViewport);
  }
  const boxes = [...getClientRects.call(face)].slice(0, MAX_BOXES);
  if (boxes.length === 0) {
    const contents = new Range();
    contents.selectNodeContents(face);
    boxes.push(contents.getBoundingClientRect());
  }
  return boxes.flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    return width >= 1 && height >= 1 ? SPOTS.map(([x, y]) => ({ x: left + x * width, y: top + y * height })) : [];
  });
}

/** @param {Point} point */
export function isInViewport({ x, y }) {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

/**
 * @param {Element} element
 * @param {ScrollLogicalPosition} block
 */
export function bringIntoView(element, block = 'center') {
  scrollIntoView.call(element, { block, inline: block === 'center' ? 'center' : 'nearest', behavior: 'instant' });
}

/**
 * @param {Element} element Which may be larger than what scrolls it.
 * @param {Point} offset
 */
function bringPointIntoView(element, offset) {
  for (let pane = parentOf(element); pane; pane = parentOf(pane)) {
    const isPage = pane === document.scrollingElement;
    const view = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : rectOf(pane);
    const { left, top } = rectOf(element);
    const distance = {
      left: left + offset.x - view.left - view.width / 2,
      top: top + offset.y - view.top - view.height / 2,
    };
    if (isPage || /auto|scroll/.test(getComputedStyle(pane).overflow))
      scrollBy.call(pane, { ...distance, behavior: 'instant' });
  }
}

/**
 * Finds a point at which a press works the element, scrolling if there is none as the page stands.
 * @param {Element} element
 * @param {Element} face
 * @param {{offset?: Point, loosely?: boolean, force?: boolean}} options
 * @returns {Point}
 */
export function reachablePoint(element, face, { offset, loosely = false, force = false }) {
  /** @param {Point} point */
  const works = (point) => {
    const hit = elementAt(point);
    return reaches(element, hit, loosely) || (face !== element && reaches(face, hit, false));
  };
  // The top and bottom are for a target that a banner covers in the middle of the screen.
  for (const block of /** @type {const} */ ([undefined, 'center', 'start', 'end'])) {
    if (block) bringIntoView(face, block);
    if (block && offset) bringPointIntoView(face, offset);
    const points = pointsOf(face, offset);
    const point = force && block ? points[0] : points.find(works);
    if (point) return point;
  }
  bringIntoView(face);
  const [best] = pointsOf(face, offset);
  if (!best)
    throw new Fault('not_visible', `${describe(element)} is outside the viewport, and scrolling does not reach it`);
  throw covered(describe(element), element, elementAt(best));
}

/**
 * @param {string} label
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {Fault} Naming the whole banner or dialog, and not some span inside it.
 */
export function covered(label, element, hit) {
  if (!hit || containsDeep(hit, element)) {
    const hint = 'Open or enable what holds it. `inspect box` shows why.';
    return new Fault('covered', `${label} is clipped, or takes no pointer events`, hint);
  }
  let blocker = hit;
  for (let above = parentOf(hit); above && !containsDeep(above, element); above = parentOf(above)) {
    if (getComputedStyle(above).position !== 'static') blocker = above;
  }
  const isOverlay = /fixed|sticky/.test(getComputedStyle(blocker).position) || closestDeep(hit, OVERLAYS);
  const hint = isOverlay ? '' : 'Close what covers it. If that is part of the same control, give its ref instead.';
  return new Fault('covered', `${label} is covered by ${describe(blocker)}`, hint);
}

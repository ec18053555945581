// Readies a target for the mouse, and carries its point up through the frames that hold it.

import { describe } from '../describe.js';
import { closestDeep, is, mayEmbed, parentOf, rectOf } from '../dom.js';
import { Fault } from '../fault.js';
import { noteAction } from '../refs/items.js';
import { numberOf } from '../refs.js';
import { isDisabled } from '../states.js';
import { resolve } from '../target.js';
import { lossOnBlur } from './held.js';
import { bringIntoView, covered, elementAt, faceOf, isInViewport, reachablePoint, reaches } from './reach.js';
import { checkStill, isAnimated, nextFrame } from './stillness.js';
import { watchPress } from './watch-press.js';

/** @typedef {import('./reach.js').Point} Point */

/**
 * @typedef {object} Needs
 * @property {boolean} [enabled]
 * @property {boolean} [watch] A press follows, and is to be confirmed.
 * @property {boolean} [careful] An earlier press missed, so the target may be moved by a script.
 * @property {boolean} [loosely]
 * @property {boolean} [force]
 * @property {Point} [offset]
 */

/**
 * Waits for nothing unless the element may be moving; throws what is in the way.
 * @param {Element} element
 * @param {Needs} needs
 * @returns {Promise<{point: Point, face: Element}>}
 */
export async function ready(element, needs) {
  const face = faceOf(element, needs.loosely ?? false);
  if (needs.enabled && !needs.force) requireEnabled({ number: numberOf(element) });
  if (!needs.force && (needs.careful || isAnimated(face))) await checkStill(face);
  return { point: reachablePoint(element, face, needs), face };
}

/**
 * Input is placed in the visual viewport, which pinch zoom and mobile emulation shift.
 * @param {Point} point
 */
function forInput({ x, y }) {
  const view = window === top ? visualViewport : null;
  return { x: x - (view?.offsetLeft ?? 0), y: y - (view?.offsetTop ?? 0) };
}

/**
 * @param {import('../target.js').Query} query
 * @param {Needs} needs
 */
export async function aim(query, needs) {
  const element = resolve(query);
  const { point, face } = await ready(element, needs);
  if (needs.enabled) noteAction(element);
  if (needs.watch) {
    // A control that is drawn anew on hover is still the right one if it says the same.
    const text = element.textContent;
    watchPress(
      (hit) =>
        reaches(element, hit, needs.loosely ?? false) ||
        reaches(face, hit, false) ||
        (!element.isConnected && !!text && hit?.textContent === text),
      () => is(face, ':hover'),
      lossOnBlur(element),
    );
  }
  return { number: numberOf(element), label: describe(element), point: forInput(point) };
}

/**
 * @param {Element} element
 * @returns {DOMMatrix} How it and its ancestors are turned, scaled and skewed, without where they are moved.
 */
function distortionOf(element) {
  let matrix = new DOMMatrix();
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    const { rotate, scale, transform, zoom } = getComputedStyle(at);
    const [wide = 1, high = wide] = scale === 'none' ? [] : scale.split(' ').map(Number);
    const own = new DOMMatrix().rotate(/^\S+deg$/.test(rotate) ? Number.parseFloat(rotate) : 0).scale(wide, high);
    const { a, b, c, d } = own.scale(Number(zoom) || 1).multiply(new DOMMatrix(transform));
    matrix = new DOMMatrix([a, b, c, d, 0, 0]).multiply(matrix);
  }
  return matrix;
}

/**
 * However a box is distorted, its middle is that of its bounds.
 * @param {Element} frame
 * @returns {DOMMatrix} From the frame's own viewport into this one.
 */
function placementOf(frame) {
  const box = rectOf(frame);
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return new DOMMatrix()
    .translate(box.left + box.width / 2, box.top + box.height / 2)
    .multiply(distortionOf(frame))
    .translate(
      clientLeft + Number.parseFloat(paddingLeft) - offsetWidth / 2,
      clientTop + Number.parseFloat(paddingTop) - offsetHeight / 2,
    );
}

/**
 * @param {Element} frame
 * @param {Point} point In the frame's own viewport.
 * @returns {Point} In this one.
 */
function outOfFrame(frame, point) {
  const { x, y } = placementOf(frame).transformPoint(point);
  return { x, y };
}

/**
 * @param {import('../target.js').Query} query The iframe.
 * @param {Point} inner
 * @param {string} label The target inside it.
 * @param {Needs} needs
 * @returns {Promise<Point>}
 */
export async function throughFrame(query, inner, label, needs) {
  const frame = resolve(query);
  faceOf(frame, false);
  if (needs.careful || isAnimated(frame)) await checkStill(frame);
  let point = outOfFrame(frame, inner);
  if (elementAt(point) !== frame) {
    bringIntoView(frame, 'nearest');
    point = outOfFrame(frame, inner);
    if (elementAt(point) !== frame) {
      scrollBy({ left: point.x - innerWidth / 2, top: point.y - innerHeight / 2, behavior: 'instant' });
    }
    // Chrome routes input between processes by the last frame that it drew.
    await nextFrame();
    await nextFrame();
    point = outOfFrame(frame, inner);
  }
  if (!isInViewport(point)) throw new Fault('not_visible', `${label} is outside the viewport`);
  if (!needs.force && elementAt(point) !== frame) throw covered(label, frame, elementAt(point));
  if (needs.watch) {
    watchPress(
      () => false,
      () => false,
    );
  }
  return forInput(point);
}

/**
 * @param {Point} point As input places it.
 * @returns {{label: string, number: number, embeds?: boolean, inner?: Point}} What is there; for a frame, where inside it.
 */
export function inspectPoint(point) {
  const shift = forInput({ x: 0, y: 0 });
  const here = { x: point.x - shift.x, y: point.y - shift.y };
  const element = elementAt(here);
  if (!element) {
    const message = `${point.x}, ${point.y} is outside the viewport of ${innerWidth} by ${innerHeight}`;
    throw new Fault('invalid_params', message, 'Take a point from a viewport screenshot, or scroll first.');
  }
  if (!mayEmbed(element)) return { label: describe(element), number: numberOf(element) };
  const { x, y } = placementOf(element).inverse().transformPoint(here);
  const inner = { x, y };
  return { label: describe(element), number: numberOf(element), embeds: true, inner };
}

/** @param {import('../target.js').Query} query */
export function requireEnabled(query) {
  const element = resolve(query);
  const control = /** @type {HTMLLabelElement | null} */ (closestDeep(element, 'label'))?.control;
  const off = [element, !closestDeep(element, 'a[href],button') && control].find((each) => each && isDisabled(each));
  if (off) throw new Fault('disabled', `${describe(closestDeep(off, 'button') ?? off)} is disabled`);
}

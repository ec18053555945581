// Readies a target for the mouse, and carries its point up through the frames that hold it.

import { describe } from '../describe.js';
import { is, mayEmbed, rectOf } from '../dom.js';
import { Fault } from '../fault.js';
import { numberOf } from '../refs.js';
import { isDisabled } from '../states.js';
import { resolve } from '../target.js';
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
  if (needs.enabled && !needs.force && isDisabled(element))
    throw new Fault('disabled', `${describe(element)} is disabled`);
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
  if (needs.watch) {
    // A control that is drawn anew on hover is still the right one if it says the same.
    const text = element.textContent;
    watchPress(
      (hit) =>
        reaches(element, hit, needs.loosely ?? false) ||
        reaches(face, hit, false) ||
        (!element.isConnected && !!text && hit?.textContent === text),
      () => is(face, ':hover'),
    );
  }
  return { number: numberOf(element), label: describe(element), point: forInput(point) };
}

/**
 * @param {Element} frame
 * @param {Point} point In the frame's own viewport.
 * @returns {Point} In this one.
 */
function outOfFrame(frame, point) {
  const box = rectOf(frame);
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const style = getComputedStyle(frame);
  return {
    x: box.left + ((clientLeft + Number.parseFloat(style.paddingLeft) + point.x) * box.width) / offsetWidth,
    y: box.top + ((clientTop + Number.parseFloat(style.paddingTop) + point.y) * box.height) / offsetHeight,
  };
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
 * @returns {{label: string, number?: number, embeds?: boolean, inner?: Point}} What is there; for a frame, where inside it.
 */
export function inspectPoint(point) {
  const shift = forInput({ x: 0, y: 0 });
  const here = { x: point.x - shift.x, y: point.y - shift.y };
  const element = elementAt(here);
  if (!element) {
    const message = `${point.x}, ${point.y} is outside the viewport of ${innerWidth} by ${innerHeight}`;
    throw new Fault('invalid_params', message, 'Take a point from a viewport screenshot, or scroll first.');
  }
  if (!mayEmbed(element)) return { label: describe(element) };
  const corner = outOfFrame(element, { x: 0, y: 0 });
  const unit = outOfFrame(element, { x: 1, y: 1 });
  const inner = { x: (here.x - corner.x) / (unit.x - corner.x), y: (here.y - corner.y) / (unit.y - corner.y) };
  return { label: describe(element), number: numberOf(element), embeds: true, inner };
}

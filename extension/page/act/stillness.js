// Whether an element is at rest. Frames are waited for only when something may be moving it.

import { describe } from '../describe.js';
import { containsDeep, rectOf } from '../dom.js';
import { Fault } from '../fault.js';
import { frameWithin } from './timers.js';

/** A page that is not being drawn gives no frames. */
const FRAME_LIMIT_MS = 150;
/** A button that pulses in place counts as still. */
const TOLERANCE_PX = 0.25;
/** An animation shows whether it moves its element once it has run this long. */
const MIN_RUN_MS = 4;
const MOVES_THINGS =
  /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|padding|flex|grid)|(width|height)$/i;

/** @returns {Promise<unknown>} */
export function nextFrame() {
  return frameWithin(FRAME_LIMIT_MS);
}

/**
 * @param {Element} element
 * @returns {boolean} Whether a running CSS or Web Animation can move it.
 */
export function isAnimated(element) {
  return moversOf(element).length > 0;
}

/** @param {Element} element */
function moversOf(element) {
  const root = Node.prototype.getRootNode.call(element);
  const animations = Document.prototype.getAnimations.call(document);
  if (root instanceof ShadowRoot) animations.push(...root.getAnimations());
  return animations.filter(
    ({ effect, playState }) =>
      playState === 'running' &&
      effect instanceof KeyframeEffect &&
      effect.target &&
      !effect.pseudoElement &&
      containsDeep(effect.target, element) &&
      effect.getKeyframes().some((keyframe) => Object.keys(keyframe).some((property) => MOVES_THINGS.test(property))),
  );
}

/** @param {Element} element */
function centreOf(element) {
  const { left, top, width, height } = rectOf(element);
  return { x: left + width / 2, y: top + height / 2 };
}

/** @param {Animation} animation One that goes by scrolling has no time, and counts as having run. */
function elapsedOf({ currentTime }) {
  return typeof currentTime === 'number' ? Math.max(currentTime, 0) : Number.NaN;
}

/**
 * Two frames, because an animation that was just started has not moved after one.
 * @param {Element} element
 */
export async function checkStill(element) {
  const before = centreOf(element);
  const movers = moversOf(element).map((mover) => ({ mover, began: elapsedOf(mover), wasPending: mover.pending }));
  await nextFrame();
  await nextFrame();
  // One that waits for the compositor stands at its start for any number of frames, and two may come at one time.
  const isStarting = movers.some(
    ({ mover, began, wasPending }) =>
      wasPending ||
      (mover.playState === 'running' && mover.playbackRate === 1 && elapsedOf(mover) - began < MIN_RUN_MS),
  );
  const after = centreOf(element);
  if (isStarting || Math.hypot(after.x - before.x, after.y - before.y) > TOLERANCE_PX) {
    throw new Fault('unstable', `${describe(element)} keeps moving`);
  }
}

// Confirms that a press landed on its target. If the page moved in between, the press is swallowed
// before anything else gets it, and the broker aims again.

import { elementAt } from './reach.js';
import { afterInput, beforeInput } from './timers.js';

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
/** A listener that may cancel these makes Chrome paint the page again, so they are watched only where they can occur. */
const TOUCH_EVENTS = ['touchstart', 'touchend'];
/** If the broker never asks for the verdict, the person's own clicks must not be swallowed for long. */
const WATCH_LIMIT_MS = 5000;
/** @type {{verdict: 'unseen' | 'hit' | 'missed', stop: AbortController, hovered: () => boolean, moved: boolean, objection?: Error} | undefined} */
let watch;

/**
 * @param {(hit: Element | null) => boolean} isRight
 * @param {() => boolean} hovered Stands in if the page stops the events before they come here.
 * @param {() => Error | undefined} [objection] Is asked at the click, once the press has moved the focus, and may hold it back.
 */
export function watchPress(isRight, hovered, objection) {
  watch?.stop.abort();
  /** @type {NonNullable<typeof watch>} */
  const current = { verdict: 'unseen', stop: new AbortController(), hovered, moved: false };
  if (window !== top) {
    // A frame in another process is not told when the mouse leaves, so an old hover proves nothing.
    if (hovered()) current.hovered = () => false;
    /** @param {Event} event */
    const noteMove = (event) => {
      current.moved ||= event.isTrusted;
    };
    addEventListener('mousemove', noteMove, { capture: true, signal: current.stop.signal });
  }
  const began = performance.now();
  /** @param {Event} event */
  const judge = (event) => {
    if (!event.isTrusted || performance.now() - began > WATCH_LIMIT_MS) return;
    if (current.verdict === 'unseen' && event instanceof MouseEvent) {
      current.verdict = isRight(elementAt({ x: event.clientX, y: event.clientY })) ? 'hit' : 'missed';
    }
    if (current.verdict === 'hit' && event.type === 'click') current.objection ??= objection?.();
    if (current.verdict !== 'missed' && !current.objection) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of navigator.maxTouchPoints > 0 ? [...PRESS_EVENTS, ...TOUCH_EVENTS] : PRESS_EVENTS) {
    addEventListener(type, judge, { capture: true, passive: false, signal: current.stop.signal });
  }
  watch = current;
  beforeInput();
}

/** @returns {boolean} Whether the mouse has moved inside this frame since the watch began. */
export function sawMouse() {
  return watch?.moved ?? false;
}

/** @returns {Promise<'unseen' | 'hit' | 'missed'>} */
export async function verdict() {
  const ended = watch;
  watch = undefined;
  ended?.stop.abort();
  await afterInput();
  if (!ended) return 'unseen';
  if (ended.objection) throw ended.objection;
  return ended.verdict === 'unseen' && ended.hovered() ? 'hit' : ended.verdict;
}

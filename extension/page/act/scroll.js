// Scrolling the page, or the container that an app scrolls in its place.

import { describe } from '../describe.js';
import { containsDeep, is, isVisible, mayEmbed, pageRoot, parentOf, rectOf } from '../dom.js';
import { Fault } from '../fault.js';
import { numberOf } from '../refs.js';
import { resolve } from '../target.js';
import { bringIntoView, elementAt } from './reach.js';
import { nextFrame } from './stillness.js';

/** Some of the last screen stays in view, so that no row is skipped. */
const SCREEN_FRACTION = 0.85;

function pageScroller() {
  return document.scrollingElement ?? pageRoot();
}

/**
 * @param {Element} element
 * @param {boolean} sideways
 */
function scrolls(element, sideways) {
  const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (room <= 1) return false;
  const style = getComputedStyle(element);
  return element === pageScroller() || /auto|scroll/.test(sideways ? style.overflowX : style.overflowY);
}

/**
 * @param {Element | null} element
 * @param {boolean} sideways
 */
export function containerOf(element, sideways) {
  let at = element;
  while (at && !scrolls(at, sideways)) at = parentOf(at);
  return at;
}

/**
 * @param {Element} element
 * @param {boolean} sideways
 * @returns {Element} The pane in its middle, or else the one around it.
 */
function containerFor(element, sideways) {
  const { x, y, width, height } = rectOf(element);
  const middle = elementAt({ x: x + width / 2, y: y + height / 2 });
  const isWrapper = middle && containsDeep(element, middle) && !scrolls(element, sideways) && !is(element, 'html,body');
  return containerOf(isWrapper ? middle : element, sideways) ?? pageScroller();
}

/**
 * @param {boolean} sideways
 * @returns {Element} What a wheel in the middle of the screen would move, unless the page itself scrolls.
 */
export function mainContainer(sideways) {
  if (scrolls(pageScroller(), sideways)) return pageScroller();
  const central = containerOf(elementAt({ x: innerWidth / 2, y: innerHeight / 2 }), sideways);
  if (central) return central;
  const area = (/** @type {Element} */ element) => element.clientWidth * element.clientHeight;
  const all = [...document.querySelectorAll('*')].filter((element) => scrolls(element, sideways) && isVisible(element));
  return all.sort((a, b) => area(b) - area(a))[0] ?? pageScroller();
}

/**
 * @param {Element} container
 * @param {string} label
 */
function standing(container, label) {
  return {
    label,
    x: Math.round(container.scrollLeft),
    y: Math.round(container.scrollTop),
    max_x: container.scrollWidth - container.clientWidth,
    max_y: container.scrollHeight - container.clientHeight,
  };
}

/** @param {import('../target.js').Query} query */
export async function reveal(query) {
  const element = resolve(query);
  if (!isVisible(element)) throw new Fault('not_visible', `${describe(element)} is not visible`);
  bringIntoView(element);
  await nextFrame();
  return standing(containerOf(parentOf(element), false) ?? pageScroller(), describe(element));
}

/**
 * @param {import('../target.js').Query | null} query
 * @param {'down' | 'up' | 'left' | 'right' | 'top' | 'bottom'} direction
 * @param {number} pixels Zero for most of one screen.
 */
export async function scroll(query, direction, pixels) {
  const sideways = direction === 'left' || direction === 'right';
  const container = query ? containerFor(resolve(query), sideways) : mainContainer(sideways);
  const screen = sideways ? container.clientWidth : container.clientHeight;
  const distance = distanceOf(direction, pixels || screen * SCREEN_FRACTION, container.scrollHeight);
  const before = [container.scrollLeft, container.scrollTop].join();
  container.scrollBy({ [sideways ? 'left' : 'top']: distance, behavior: 'instant' });
  const moved = before !== [container.scrollLeft, container.scrollTop].join();
  // The page hears of a scroll in one frame, and a virtual list draws its rows in the next.
  await nextFrame();
  await nextFrame();
  return { ...standing(container, container === pageScroller() ? 'the page' : describe(container)), moved };
}

/** If the broker never asks, the person's own wheel must not be held for long. */
const WHEEL_LIMIT_MS = 2000;
/** Far enough for any editor or map to reach its end. */
const WHOLE_WAY = 1_000_000;

/** @type {{stop: AbortController, changes: MutationObserver, used: boolean, stopped: boolean, arrived: Promise<unknown>} | undefined} */
let wheel;

/**
 * Where nothing scrolls natively, a script may: readies the page for a turn of the wheel.
 * @param {import('../target.js').Query | null} query
 * @param {'down' | 'up' | 'left' | 'right' | 'top' | 'bottom'} direction
 * @param {number} pixels
 * @returns {{number: number, delta: {x: number, y: number}} | undefined}
 */
export function planWheel(query, direction, pixels) {
  const sideways = direction === 'left' || direction === 'right';
  const element = query ? resolve(query) : elementAt({ x: innerWidth / 2, y: innerHeight / 2 });
  if (!element || is(element, 'html,body') || mayEmbed(element) || !isVisible(element)) return undefined;
  const container = query ? containerFor(element, sideways) : mainContainer(sideways);
  if (scrolls(container, sideways) && (!query || container !== pageScroller())) return undefined;
  wheel?.stop.abort();
  const { promise: arrived, resolve: arrive } = Promise.withResolvers();
  const current = {
    stop: new AbortController(),
    changes: new MutationObserver(() => (current.used = true)),
    used: false,
    stopped: false,
    arrived,
  };
  const signal = AbortSignal.any([current.stop.signal, AbortSignal.timeout(WHEEL_LIMIT_MS)]);
  signal.addEventListener('abort', arrive);
  const begin = () => {
    current.stopped = true;
    current.changes.observe(element, { subtree: true, childList: true, attributeFilter: ['style', 'transform'] });
    arrive(undefined);
  };
  // One that comes back up here untouched is the page's to scroll by, which `scroll` does exactly.
  const end = (/** @type {Event} */ event) => {
    current.stopped = event.defaultPrevented;
    event.preventDefault();
  };
  addEventListener('wheel', begin, { capture: true, passive: false, signal });
  addEventListener('wheel', end, { passive: false, signal });
  wheel = current;
  const screen = sideways ? rectOf(element).width : rectOf(element).height;
  const distance = distanceOf(direction, pixels || screen * SCREEN_FRACTION, WHOLE_WAY);
  return { number: numberOf(element), delta: { x: sideways ? distance : 0, y: sideways ? 0 : distance } };
}

/** @returns {Promise<boolean>} Whether the page did something with the wheel. */
export async function wasWheelUsed() {
  const ended = wheel;
  await ended?.arrived;
  await nextFrame();
  await nextFrame();
  ended?.stop.abort();
  ended?.changes.disconnect();
  return Boolean(ended?.used || ended?.stopped);
}

/**
 * @param {string} direction
 * @param {number} step
 * @param {number} whole
 */
function distanceOf(direction, step, whole) {
  const length = /top|bottom/.test(direction) ? whole : step;
  return /up|left|top/.test(direction) ? -length : length;
}

// Sends each tab's events to the broker, at that tab's own pace.

import { sendTexts, unsentBytes } from './connection.js';
import { releaseLines } from './floods.js';
import { Pacer } from './pacer.js';

/** @type {Map<number, Pacer>} */
const pacers = new Map();

/** @param {number} tab */
function pacerOf(tab) {
  const pacer = pacers.get(tab) ?? new Pacer(tab, { sendTexts, unsentBytes });
  pacers.set(tab, pacer);
  return pacer;
}

/**
 * @param {import('./pacer.js').Event} event
 * @param {boolean} [isChoking] Its tab has run away before its events even get here.
 * @returns {boolean} False if its tab has run away, and must be detached.
 */
export function sendEvent(event, isChoking = false) {
  const pacer = pacerOf(event.tab);
  pacer.add(event);
  const isRunaway = isChoking || pacer.hasRunAway;
  if (isRunaway) pacer.add({ method: 'events.dropped', tab: event.tab, params: { detached: true } });
  if (event.method === 'debugger.detached' || event.method === 'tabs.released') pacers.delete(event.tab);
  return !isRunaway;
}

/**
 * @param {number} tab
 * @param {string[]} replies About that tab. They follow its events that wait.
 */
export function flushEvents(tab, ...replies) {
  const pacer = pacers.get(tab);
  if (pacer) pacer.flush(...replies);
  else sendTexts(replies);
}

/**
 * It lasts until the debugger detaches.
 * @param {number} tab
 * @param {boolean} isWhole
 */
export function keepEventsWhole(tab, isWhole) {
  pacerOf(tab).isWhole = isWhole;
  if (isWhole) releaseLines(tab, true);
}

/** @param {number} tab */
export function keepsEventsWhole(tab) {
  return pacers.get(tab)?.isWhole === true;
}

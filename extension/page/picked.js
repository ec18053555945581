import { describe } from './describe.js';
import { numberOf } from './refs.js';

/**
 * The elements that the person picked in this frame; see worker/banner.js.
 * @param {string} id The handoff's.
 */
export function picked(id) {
  if (!Object.hasOwn(globalThis, 'tabwireHandoff') || tabwireHandoff.id !== id) return [];
  return [...tabwireHandoff.picks]
    .filter(([element]) => element.isConnected)
    .map(([element, at]) => ({ at, element: describe(element), number: numberOf(element) }));
}

// The tab in front: sharing it in one click, or stopping the agent that has it.

import { patternFor } from '../worker/sites.js';
import { button, el } from './dom.js';
import { decide } from './worker-link.js';

/**
 * @param {import('./request.js').FrontTab} front
 * @param {string | undefined} holder The name of the owner that has it.
 * @param {{id: string, name: string}[]} candidates
 */
export function thisTabCard({ id: tab, url }, holder, candidates) {
  /** @param {import('./dom.js').Child[]} text */
  const about = (...text) => el('div', 'grow', el('div', '', ...text), el('div', 'detail', patternFor(url)));
  if (holder) {
    const stop = button('Stop', 'danger', (event) => decide(event, { action: 'take_back', tab }));
    return el('div', 'card lent', el('div', 'row', about(el('strong', '', holder), ' can use this tab'), stop));
  }
  const rows = candidates.map(({ id: owner, name }) => {
    const share = (/** @type {Event} */ event) => decide(event, { action: 'share', owner, tab, url });
    return el(
      'div',
      'row',
      about('With ', el('strong', '', name)),
      button('Share this tab', '', share, `Share this tab with ${name}`),
    );
  });
  return el('div', 'card', ...rows);
}

// Scripts that an owner wants to outlast its session.

import { button, el } from './dom.js';
import { consentButton, decide, form } from './worker-link.js';

/** @typedef {import('../worker/userscripts.js').Userscript} Userscript */

/**
 * Every character that ends a comment starts a line here, and blank space cannot push code out of sight.
 * @param {string} js
 */
function linesOf(js) {
  return js
    .split(/[\n\r\u2028\u2029]/)
    .filter((line) => line.trim())
    .map((line) => line.replace(/\s{17,}/g, ' '));
}

/** @param {string} js */
function source(js) {
  return el('div', { className: 'source', tabIndex: 0 }, ...linesOf(js).map((line) => el('div', '', line)));
}

/**
 * @param {string} ownerName
 * @param {Userscript} script
 */
export function userscriptPrompt(ownerName, { id, owner, name, url, js }) {
  const lines = linesOf(js).length;
  return form(
    'card prompt script',
    (event) => decide(event, { action: 'userscript', owner, id, keep: true }),
    el(
      'header',
      '',
      el('h3', '', el('bdi', '', ownerName), ' asks to keep a script'),
      el('p', 'detail', `${name}, ${lines} ${lines === 1 ? 'line' : 'lines'}, for ${url}`),
    ),
    source(js),
    el('p', 'stake', 'It will run as you on that site, in every tab that this agent works in, until you remove it.'),
    el(
      'div',
      'actions',
      button('Decline', '', (event) => decide(event, { action: 'userscript', owner, id, keep: false })),
      consentButton('Keep'),
    ),
  );
}

/** @param {Userscript} script */
export function keptUserscript({ id, owner, name, url, js }) {
  /** @param {Event} event */
  const remove = (event) => decide(event, { action: 'userscript', owner, id, keep: false });
  return el(
    'div',
    'row',
    el('details', 'script grow', el('summary', '', `Script ${name}`), el('p', 'detail', url), source(js)),
    button('Remove', 'quiet danger', remove, `Remove the script ${name}`),
  );
}

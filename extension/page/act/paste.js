// Pastes as a person would, and replaces one passage of a field.

import { describe } from '../describe.js';
import { activeElement } from '../dom.js';
import { paste } from '../editor/clipboard.js';
import { watchDrawing, wholeText } from '../editor/document.js';
import { Fault } from '../fault.js';
import { numberOf } from '../refs.js';
import { isSecret } from '../secrets.js';
import { resolve } from '../target.js';
import { fieldOf, kindOf } from './field.js';
import { heldText } from './held.js';
import { nextFrame } from './stillness.js';

/**
 * @param {string} text
 * @returns {Promise<boolean>} Whether the broker must insert it, as Chrome would.
 */
export async function pasteAtFocus(text) {
  const element = activeElement() ?? document.documentElement;
  const kind = kindOf(element);
  const [before, awaitDrawing] = [heldText(element), watchDrawing(document.documentElement)];
  if (!paste(element, text)) {
    if (kind === 'text' || kind === 'rich' || kind === 'editor') return true;
    throw new Fault('no_effect', `${describe(element)} takes no paste`, 'Name a field, an editor or a cell of a grid.');
  }
  await nextFrame();
  // A terminal may echo nothing, and a page may paint what it got.
  const isRefused =
    (kind === 'text' || kind === 'rich') &&
    element === activeElement() &&
    heldText(element) === before &&
    !(await awaitDrawing());
  if (isRefused) throw new Fault('no_effect', `${describe(element)} refuses pasted text`, 'Use `fill` or `type`.');
  if (kind === 'editor') await awaitDrawing();
  return false;
}

/**
 * @param {Element} field
 * @param {string} whole
 * @param {string} passage
 */
function onlyPlace(field, whole, passage) {
  const count = whole.split(passage).length - 1;
  if (count === 1) return whole.indexOf(passage);
  if (count === 0)
    throw new Fault(
      'no_effect',
      `${describe(field)} does not hold that passage`,
      'Copy it exactly from `read --target`.',
    );
  throw new Fault(
    'ambiguous',
    `${describe(field)} holds that passage ${count} times`,
    'Give more of the text around it.',
  );
}

/**
 * @param {Element} field
 * @param {string} passage
 */
function selectPassage(field, passage) {
  const walker = Document.prototype.createTreeWalker.call(document, field, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  const start = onlyPlace(field, nodes.map(({ data }) => data.replaceAll('\u00a0', ' ')).join(''), passage);
  /** @type {(offset: number, isEnd: boolean) => [Text, number]} */
  const place = (offset, isEnd) => {
    let [at, left] = [0, offset];
    while (left > nodes[at].length - (isEnd ? 0 : 1)) left -= nodes[at++].length;
    return [nodes[at], left];
  };
  HTMLElement.prototype.focus.call(field, { preventScroll: true });
  getSelection()?.setBaseAndExtent(...place(start, false), ...place(start + passage.length, true));
}

/**
 * Formatted text keeps its formatting only if the passage alone is replaced, so there it is left selected.
 * @param {import('../target.js').Query} query
 * @param {string} passage
 * @param {string} text
 * @returns {Promise<{number: number, label: string, whole?: string}>} With the text to fill any other field with.
 */
export async function planReplacement(query, passage, text) {
  const field = fieldOf(resolve(query));
  const [kind, found] = [kindOf(field), { number: numberOf(field), label: describe(field) }];
  if (kind === 'rich') {
    selectPassage(field, passage);
    await nextFrame();
    return found;
  }
  if ((kind !== 'text' && kind !== 'editor') || isSecret(field))
    throw new Fault('wrong_element', `${found.label} has no passage to replace`, 'Leave out `replace`.');
  const held = kind === 'editor' ? await wholeText(found) : heldText(field);
  const inItsEndings = (/** @type {string} */ part) => part.replace(/\r?\n/g, held.includes('\r\n') ? '\r\n' : '\n');
  const [whole, old] = [inItsEndings(held), inItsEndings(passage)];
  const start = onlyPlace(field, whole, old);
  return { ...found, whole: whole.slice(0, start) + inItsEndings(text) + whole.slice(start + old.length) };
}

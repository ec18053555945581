// Reads and replaces the whole document of a code editor, by what every editor answers to: select all, copy and paste.

import { nextFrame } from '../act/stillness.js';
import { describe } from '../describe.js';
import { activeElement, is, parentOf, rectOf } from '../dom.js';
import { Fault } from '../fault.js';
import { codeIn, countLines } from '../read/code.js';
import { elementOf } from '../refs.js';
import { isReadOnly } from '../states.js';
import { resolve } from '../target.js';
import { copy, paste, selectAll, sendKey } from './clipboard.js';
import { editorFilling, editorsIn, isProxy, isTerminal, surfaceOf } from './find.js';
import { focusEditor } from './focus.js';

/** Some editors apply a paste only after asking their extensions. */
const CHANGE_LIMIT_MS = 1000;
const KEY_LEFT = 37;

/** @param {string} text */
const squashed = (text) => text.replace(/[\s\u200b\u200c·]+/g, '');

/**
 * @param {Element} input
 * @param {string} text
 * @returns {boolean} Whether the lines that are drawn are that text's. A line may be only a gutter's number.
 */
function drawsPartOf(input, text) {
  const whole = squashed(text);
  const lines = codeIn(surfaceOf(input))
    .split('\n')
    .map(squashed)
    .filter((line) => /\D/.test(line));
  return (
    lines.every((line) => whole.includes(line) || whole.includes(line.replace(/^\d+/, ''))) &&
    (lines.length > 0 || !/\D/.test(whole))
  );
}

/**
 * It leaves the editor focused, with everything selected.
 * @param {Element} input
 * @returns {Promise<string | undefined>} Undefined if the editor will not give its document.
 */
async function selectAndCopy(input) {
  await selectAll(input);
  const copied = copy(input);
  // With nothing to select, an editor copies the caret's line and adds its break.
  if (copied && /^\r?\n$/.test(copied) && countLines(surfaceOf(input)) < 2) return '';
  if (copied !== undefined) return copied;
  if (!isProxy(input)) return codeIn(input);
  // Some put what is selected into their hidden field instead, for Chrome to copy.
  const isInField =
    input instanceof HTMLTextAreaElement && input.selectionEnd - input.selectionStart === input.value.length;
  return isInField && drawsPartOf(input, input.value) ? input.value : drawsPartOf(input, '') ? '' : undefined;
}

/**
 * Nothing stays selected, or the next key would replace the document.
 * @param {Element} input
 */
async function documentOf(input) {
  const focused = activeElement();
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
  HTMLElement.prototype.focus.call(input, { preventScroll: true });
  const text = await selectAndCopy(input);
  if (!sendKey(input, 'ArrowLeft', KEY_LEFT) && !isProxy(input)) selection?.collapseToStart();
  if (focused === input && range && !isProxy(input) && range.startContainer.isConnected) {
    selection?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  } else if (focused !== input) {
    HTMLElement.prototype.blur.call(input);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }
  return text;
}

/**
 * @param {number} scope An element's number.
 * @returns {Promise<{text: string, partial: string} | undefined>} Undefined for what is no editor or terminal.
 */
export async function readEditor(scope) {
  const input = editorFilling(elementOf(scope));
  if (!input) return undefined;
  const whole = isTerminal(input) ? undefined : await documentOf(input);
  if (whole !== undefined) return { text: whole.toWellFormed(), partial: '' };
  const text = codeIn(surfaceOf(input)).replace(/^\n+/, '').trimEnd().toWellFormed();
  const isPainted = !text && surfaceOf(input).querySelector('canvas');
  return {
    text,
    partial: isPainted
      ? 'it paints its text on a canvas; take a `screenshot`'
      : 'these are only the lines on its screen; `scroll` it for more',
  };
}

/**
 * @param {number} scope An element's number, or 0.
 * @returns {string[]} The editors of which a reading has only the lines in view.
 */
export function partlyDrawn(scope) {
  /** @param {Element} input */
  const overflows = (input) =>
    rectOf(input).height > Math.min(innerHeight, rectOf(parentOf(input) ?? input).height + 1);
  return editorsIn(scope ? elementOf(scope) : undefined)
    .filter((input) => !isTerminal(input) && (isProxy(input) || overflows(input)))
    .map(describe);
}

/**
 * @param {import('../target.js').Query} query
 * @returns {Promise<string>}
 */
export async function wholeText(query) {
  const input = resolve(query);
  const text = isTerminal(input) ? undefined : await documentOf(input);
  if (text === undefined)
    throw new Fault('unsupported', `${describe(input)} will not give its whole text`, 'Replace all of it with `fill`.');
  return text;
}

/**
 * @param {Element} surface
 * @returns {() => Promise<boolean>} Waits until what it draws has changed, for a short while.
 */
export function watchDrawing(surface) {
  const before = surface.textContent;
  return async () => {
    for (const began = performance.now(); performance.now() - began < CHANGE_LIMIT_MS; await nextFrame()) {
      if (surface.textContent !== before) return true;
    }
    return false;
  };
}

/** @type {() => Promise<boolean>} */
let awaitDrawing = async () => true;

/**
 * @param {import('../target.js').Query} query
 * @param {string} text
 * @returns {Promise<boolean>} Whether the broker must enter the text itself, over the selection.
 */
export async function replaceDocument(query, text) {
  const input = resolve(query);
  if (isTerminal(input))
    throw new Fault(
      'wrong_element',
      `${describe(input)} is a terminal, which has no text to replace`,
      'Use `type` or `paste`.',
    );
  if (isReadOnly(input) || is(input, '[contenteditable=false]'))
    throw new Fault('disabled', `${describe(input)} is read-only`);
  await focusEditor(input);
  const isThere = (await selectAndCopy(input)) === text;
  awaitDrawing = isThere ? async () => true : watchDrawing(surfaceOf(input));
  return !isThere && !(text && paste(input, text));
}

/**
 * @param {import('../target.js').Query} query
 * @param {string} text
 * @returns {Promise<{value: string, lost: boolean}>}
 */
export async function confirmDocument(query, text) {
  const input = resolve(query);
  await awaitDrawing();
  await nextFrame();
  const held = await documentOf(input);
  // An editor keeps its own line endings.
  const [wanted, had] = [text, held ?? ''].map((each) => each.replaceAll('\r\n', '\n'));
  const lost = held === undefined ? !drawsPartOf(input, text) : had !== wanted;
  return { value: lost ? (held ?? codeIn(surfaceOf(input))).toWellFormed() : text, lost };
}

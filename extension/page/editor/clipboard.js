// Copies from and pastes into a page with events of our own, which leave the person's clipboard alone.

import { nextFrame } from '../act/stillness.js';
import { isProxy } from './find.js';

/**
 * @param {Element} input
 * @param {string} key
 * @param {number} keyCode Many editors still go by it.
 * @param {boolean} [isShortcut]
 * @returns {boolean} Whether the page took it.
 */
export function sendKey(input, key, keyCode, isShortcut = false) {
  const held = /^Mac/.test(navigator.platform) ? { metaKey: isShortcut } : { ctrlKey: isShortcut };
  const code = key.length === 1 ? `Key${key.toUpperCase()}` : key;
  const init = { key, code, keyCode, which: keyCode, ...held, bubbles: true, cancelable: true, composed: true };
  const isTaken = !input.dispatchEvent(new KeyboardEvent('keydown', init));
  input.dispatchEvent(new KeyboardEvent('keyup', init));
  return isTaken;
}

/** @param {Element} input */
export async function selectAll(input) {
  const KEY_A = 65;
  if (sendKey(input, 'a', KEY_A, true)) return;
  if (input instanceof HTMLTextAreaElement) input.select();
  else getSelection()?.selectAllChildren(input);
  // An editor learns of the selection from an event, which comes later.
  await nextFrame();
}

/**
 * @param {Element} input
 * @returns {string | undefined} What the page would put on the clipboard.
 */
export function copy(input) {
  const clipboardData = new DataTransfer();
  input.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.types.includes('text/plain') ? clipboardData.getData('text/plain') : undefined;
}

/**
 * @param {Element} element
 * @param {string} text
 * @returns {boolean} Whether the page took it. If not, Chrome would now insert it.
 */
export function paste(element, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  let hasBubbled = false;
  const note = () => {
    hasBubbled = true;
  };
  addEventListener('paste', note);
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  element.dispatchEvent(event);
  removeEventListener('paste', note);
  // A terminal only stops the event, and then empties its hidden field.
  return event.defaultPrevented || (!hasBubbled && isProxy(element));
}

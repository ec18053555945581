import { activeElement } from '../dom.js';
import { isSecret, MASK } from '../secrets.js';
import { clip, collapse } from '../strings.js';

const MAX_LENGTH = 200;

/** @returns {string} The text that is selected, in the page or in the focused field. */
export function selectedText() {
  const field = activeElement();
  const text = getSelection()?.toString() ?? '';
  return text && field && isSecret(field) ? MASK : clip(collapse(text), MAX_LENGTH);
}

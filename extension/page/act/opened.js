// What an action has opened, as the agent reads it.

import { outlineOf } from '../outline.js';
import { quote } from '../strings.js';
import { hasRole, kindOf } from './surfaces.js';
import { takeOpened } from './watch.js';

const MAX_SURFACES = 3;
const OUTLINE_TOKENS = 200;
const MAX_ALERT_LENGTH = 200;

/** @returns {{opened: string[], overlay: boolean, dimmed: boolean}} `dimmed` says that only a backdrop has come so far. */
export function opened() {
  const { surfaces, overlay } = takeOpened();
  const told = surfaces
    .map(({ element, text, gone }) => (gone ? alertLine(text) : outlineOfSurface(element, text)))
    .filter(Boolean);
  return { opened: told.slice(-MAX_SURFACES), overlay, dimmed: surfaces.length > 0 && told.length === 0 };
}

/** @param {string} text */
function alertLine(text) {
  return text && `alert ${quote(text, MAX_ALERT_LENGTH)}`;
}

/**
 * @param {Element} surface
 * @param {string} text
 */
function outlineOfSurface(surface, text) {
  const { lines } = outlineOf(surface, { budget: OUTLINE_TOKENS });
  if (lines.length === 0) return '';
  if (kindOf(surface) === 'alert') {
    const controls = lines.filter((line) => /^ *(button|link) /.test(line)).map((line) => `  ${line.trim()}`);
    return text && [alertLine(text), ...controls].join('\n');
  }
  const hasHead = hasRole(surface) && /^(\w*dialog|menu|listbox|tooltip)\b/.test(lines[0]);
  return (hasHead ? lines : ['popup', ...lines.map((line) => `  ${line}`)]).join('\n');
}

// The text that a style sheet adds before or after an element.

import { counterText } from './counters.js';

/** A function, a string, or the slash before the alternative text. */
const TOKENS = /[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//g;

/**
 * @param {Element} element
 * @param {string} pseudo
 * @returns {{text: string, transform: string} | undefined} Without the glyphs of icon fonts, and not yet transformed.
 */
export function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if ((!content.includes('"') && !content.includes('/')) || style.display === 'none') return undefined;
  let text = '';
  let isAlternative = false;
  for (const [token, string] of content.matchAll(TOKENS)) {
    if (token === '/') [text, isAlternative] = ['', true];
    // Chrome names a counter only in an alternative text.
    else if (isAlternative && token.startsWith('counter')) text += counterText(element, pseudo, token);
    else text += string ?? '';
  }
  text = text.replace(/\\[\da-f]{1,6} ?|\p{Co}/gu, ' ').replace(/\\(.)/g, '$1');
  const standsApart = style.display !== 'inline' || (isAlternative && text !== '');
  return { text: standsApart ? ` ${text} ` : text, transform: isAlternative ? 'none' : style.textTransform };
}

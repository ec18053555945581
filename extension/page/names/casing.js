// Text as CSS text-transform draws it.

import { attr, closestThroughHosts } from '../dom.js';

/** The languages whose letters change case in a way of their own. */
const OWN_CASING = /^(az|el|lt|tr)\b/i;
const WORD_START = /(?<![\p{L}\p{M}\p{N}_]|\p{L}['’])\p{Ll}/gu;
/** Enough to tell whether a word goes on: a letter and an apostrophe. */
const LOOK_BEHIND = 2;

/**
 * @param {string} text
 * @param {string} transform A computed text-transform.
 * @param {Element} element Gives the language.
 * @param {string} [before] What precedes the text on its line, since a word may run across elements.
 * @returns {string}
 */
export function recase(text, transform, element, before = '') {
  if (transform === 'capitalize') {
    const lead = before.slice(-LOOK_BEHIND);
    return (lead + text)
      .replace(WORD_START, (letter, at) => (at < lead.length ? letter : letter.toUpperCase()))
      .slice(lead.length);
  }
  if (transform !== 'uppercase' && transform !== 'lowercase') return text;
  const speaker = closestThroughHosts(element, '[lang]');
  const language = OWN_CASING.exec((speaker && attr(speaker, 'lang')) ?? '')?.[0] ?? 'en';
  return transform === 'uppercase' ? text.toLocaleUpperCase(language) : text.toLocaleLowerCase(language);
}

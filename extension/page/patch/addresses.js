// Tells what a patch would make the browser load, so that site policy can be asked first.

import { is } from '../dom.js';
import { elementOf } from '../refs.js';
import { urlsInCss } from './css-urls.js';

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function urlsInAttribute(element, name, value) {
  if (/srcset$/.test(name)) return value.split(/[\s,]+/);
  const isLink = name === 'href' && is(element, 'a,area');
  return !isLink && /^(src|(xlink:)?href|poster|data|background)$/.test(name) ? [value] : urlsInCss(value);
}

/**
 * @param {number} number The element's, or 0.
 * @param {string} kind
 * @param {any[]} args As apply.js takes them.
 * @returns {string[]} The origins of web URLs.
 */
export function originsLoadedBy(number, kind, [first, second]) {
  /** @type {Record<string, () => string[]>} */
  const finders = {
    style: () => Object.entries(first).flatMap(([property, value]) => urlsInCss(`${property}: ${value}`)),
    css: () => urlsInCss(first),
    text: () => (is(elementOf(number), 'style,style *') ? urlsInCss(first) : []),
    attribute: () => urlsInAttribute(elementOf(number), first.toLowerCase(), second ?? ''),
  };
  const urls = (finders[kind]?.() ?? []).filter((url) => URL.canParse(url, document.baseURI));
  const origins = urls.map((url) => new URL(url, document.baseURI).origin);
  return [...new Set(origins)].filter((origin) => origin.startsWith('http'));
}

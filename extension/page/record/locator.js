// Names an element so that another load of the page finds it again.

import { activeElement, attr, closestDeep, is, isVisible } from '../dom.js';
import { Fault } from '../fault.js';
import { cssPath } from '../locate/path.js';
import { locate, matchPhrase } from '../locate.js';
import { contentName, spellingsOf } from '../names.js';
import { CONTROL_ROLES, roleOf } from '../roles.js';
import { isSecret } from '../secrets.js';
import { collapse } from '../strings.js';
import { resolve } from '../target.js';

/** A longer name is content, which is likely to change. */
const MAX_NAME = 80;
/** Other tools give these inputs no role. */
const ROLELESS =
  'input:is([type=password],[type=file],[type=color],[type^=date],[type=time],[type=month],[type=week]),summary';

/**
 * @typedef {object} Locators
 * @property {string[]} targets Each matches this element alone in its frame. The likeliest to last is first.
 * @property {string} secret For a secret field, what to call its value.
 */

/** @param {string} text */
function quoted(text) {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

/**
 * @param {Element} element
 * @param {boolean} [byContent] False where a check is about the text, which then must not be what finds it.
 * @returns {Locators}
 */
export function locatorsOf(element, byContent = true) {
  const role = roleOf(element);
  const name = spellingsOf(element)[0];
  const isField = is(element, 'input,select,textarea');
  /** @type {(prefix: string, text: string | null, suffix?: string) => string[]} */
  const by = (prefix, text, suffix = '') => {
    const words = collapse(text ?? '');
    return words && words.length <= MAX_NAME ? [prefix + quoted(words) + suffix] : [];
  };
  const named = role && !is(element, ROLELESS) && (byContent || isField) && !closestDeep(element, '[aria-hidden=true]');
  const text = byContent && !isField && !CONTROL_ROLES.has(role) ? contentName(element) : '';
  const candidates = [
    ...by('testid=', attr(element, 'data-testid')),
    ...(named && isVisible(element) ? by(`role=${role}[name=`, name, ']') : []),
    ...(isField && name !== attr(element, 'placeholder') ? by('label=', name) : []),
    ...by('placeholder=', attr(element, 'placeholder')),
    ...(text && matchPhrase('text', { text, exact: true }).length === 1 ? by('text=', text) : []),
  ];
  const targets = candidates.filter((target) => {
    const found = locate(target);
    return found.length === 1 && found[0] === element;
  });
  const secret = isSecret(element) ? name || attr(element, 'name') || attr(element, 'id') || 'secret' : '';
  return { targets: [...targets, cssPath(element)], secret };
}

/**
 * @param {import('../target.js').Query} query
 * @param {boolean} byContent
 */
export function locators(query, byContent) {
  return locatorsOf(resolve(query), byContent);
}

/** @param {import('../target.js').Query} query */
export function path(query) {
  return cssPath(resolve(query));
}

/** @param {string[]} targets */
export function firstAbsent(targets) {
  return targets.find((target) => locate(target).length === 0) ?? '';
}

/** @returns {string} What to call the value of the focused field, if that is a secret. */
export function focusedSecret() {
  const element = activeElement();
  return element && isSecret(element) ? locatorsOf(element).secret : '';
}

/** @param {string[]} targets */
export function firstInvalid(targets) {
  const nothing = document.createElement('div');
  for (const target of targets) {
    try {
      locate(target, nothing);
    } catch (error) {
      if (error instanceof Fault) return { target, message: error.message };
    }
  }
  return {};
}

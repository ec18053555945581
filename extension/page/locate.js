// Turns a target into the elements of this frame that it names.

import { attr, is, pageRoot, queryDeep, referencedBy, rootsIn } from './dom.js';
import { Fault } from './fault.js';
import { matchCSS, matchXPath } from './locate/css.js';
import { bestMatches, labelText, preferVisible, textCandidates } from './locate/words.js';
import { spellingsOf } from './names.js';
import { canonicalRole, ROLES, roleOf } from './roles.js';
import { checkedOf, expandedOf, isDisabled, levelOf, pressedOf, selectedOf } from './states.js';
import { quote } from './strings.js';

/** @typedef {import('./locate/words.js').Phrase} Phrase */
/** @typedef {import('./locate/words.js').Candidate} Candidate */

const FIELDS = `input:not([type=hidden]),select,textarea,[contenteditable],[role=textbox],[role=searchbox],[role=combobox],
  [role=listbox],[role=checkbox],[role=radio],[role=switch],[role=slider],[role=spinbutton]`;

const ATTRIBUTES = new Map([
  ['placeholder', ['placeholder', 'aria-placeholder']],
  ['alt', ['alt']],
  ['title', ['title']],
  ['testid', ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa']],
]);

/** @type {Record<string, (element: Element) => unknown>} */
const STATES = {
  checked: checkedOf,
  disabled: isDisabled,
  expanded: expandedOf,
  level: levelOf,
  pressed: pressedOf,
  selected: selectedOf,
};

/**
 * @param {string} target CSS, or text=, label=, placeholder=, alt=, title=, testid=, role= or xpath=; or several, joined by >>.
 * @param {Element} [scope] Where to look; by default, the whole frame.
 * @param {import('./dom.js').Root[]} [roots] The scope's, where the caller already has them.
 * @returns {Element[]}
 */
export function locate(target, scope, roots) {
  const [first, ...rest] = stepsOf(target);
  if (rest.length === 0) return locateStep(target, scope, roots);
  const found = locateStep(first, scope, roots).flatMap((outer) => locate(rest.join(' >> '), outer));
  // The marks may be part of a text, as in "Home >> Shop".
  return found.length === 0 && /^\s*text\s*=/.test(target) ? locateStep(target, scope, roots) : [...new Set(found)];
}

/**
 * @param {string} target
 * @returns {string[]} The parts of `A >> B`, where B is looked for inside A.
 */
export function stepsOf(target) {
  // An apostrophe in a bare text opens no quotation.
  const marks = target.matchAll(/[=[(]\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(\s>>\s)(?=\s*\S)/g);
  const cuts = [...marks].filter(([, separator]) => separator).map(({ index }) => index);
  return [-4, ...cuts].map((start, at) => target.slice(start + 4, cuts[at]));
}

/** @type {typeof locate} */
function locateStep(target, scope, roots) {
  const trimmed = target.trim();
  const [, kind, body] = /^(text|label|placeholder|alt|title|testid|role|css|xpath)\s*=\s*(.*)$/s.exec(trimmed) ?? [];
  if (kind === 'xpath' || /^\(?\/\//.test(trimmed)) return matchXPath(body ?? trimmed, scope ?? document);
  if (!kind || kind === 'css') return matchCSS(body ?? trimmed, roots ?? rootsIn(scope));
  if (kind === 'role') return preferVisible(matchRoleTarget(body, scope));
  const phrase = parsePhrase(body);
  if (!phrase.text.trim()) throw new Fault('invalid_selector', `${kind}= needs a text after it`);
  return preferVisible(matchPhrase(kind, phrase, scope, roots));
}

/**
 * @param {string} kind text, label, placeholder, alt, title or testid.
 * @param {Phrase} phrase
 * @param {Element} [scope]
 * @param {import('./dom.js').Root[]} [roots]
 * @returns {Element[]} Hidden ones too.
 */
export function matchPhrase(kind, phrase, scope, roots) {
  if (kind === 'text') return bestMatches(textCandidates(scope ?? pageRoot(), phrase), phrase);
  if (kind === 'label') return matchLabel(phrase, roots ?? rootsIn(scope));
  const names = ATTRIBUTES.get(kind) ?? [];
  const holders = queryDeep(names.map((name) => `[${name}]`).join(), roots ?? rootsIn(scope));
  /** @type {Candidate[]} */
  const candidates = holders.flatMap((element) =>
    names.map((name) => /** @type {Candidate} */ ([element, attr(element, name) ?? ''])),
  );
  // An id is a whole: row-1 must not find row-10.
  return bestMatches(candidates, kind === 'testid' ? { text: phrase.text, exact: true } : phrase);
}

/**
 * @param {string} role
 * @param {Phrase} [name]
 * @param {Element} [scope]
 * @param {(element: Element) => boolean} [accepts]
 * @returns {Element[]} Hidden ones too. An empty role stands for any.
 */
export function matchRole(role, name, scope, accepts = () => true) {
  const wanted = canonicalRole(role);
  if (wanted && !ROLES.has(wanted)) {
    throw new Fault(
      'invalid_selector',
      `there is no role ${quote(role, 40)}`,
      'Use an ARIA role, such as button, link or textbox.',
    );
  }
  const found = queryDeep('*', rootsIn(scope)).filter(
    (element) => (wanted ? roleOf(element) === wanted : roleOf(element)) && accepts(element),
  );
  return name ? bestMatches(spelled(found), name) : found;
}

/**
 * @param {Element[]} elements
 * @returns {Candidate[]} Each with each spelling of its name.
 */
function spelled(elements) {
  return elements.flatMap((element) => spellingsOf(element).map((text) => /** @type {Candidate} */ ([element, text])));
}

/**
 * @param {string} body
 * @returns {Phrase}
 */
function parsePhrase(body) {
  const [, mark, inner] = /^(["'])((?:(?!\1)[^\\]|\\.)*)\1$/s.exec(body) ?? [];
  if (!mark) return { text: body, exact: false };
  return { text: inner.replace(/\\(.)/gs, (_, char) => (char === 'n' || char === 't' ? ' ' : char)), exact: true };
}

/**
 * @param {Phrase} phrase
 * @param {import('./dom.js').Root[]} roots
 * @returns {Element[]}
 */
function matchLabel(phrase, roots) {
  /** @type {Candidate[]} */
  const candidates = [];
  for (const element of queryDeep('label,[aria-label],[aria-labelledby]', roots)) {
    if (element instanceof HTMLLabelElement && element.control) candidates.push([element.control, labelText(element)]);
    const given = referencedBy(element, 'aria-labelledby').map(labelText).join(' ') || attr(element, 'aria-label');
    if (given) candidates.push([element, given]);
  }
  const found = bestMatches(candidates, phrase);
  const fields = found.filter((element) => is(element, FIELDS));
  if (fields.length > 0) return fields;
  // The outline shows a placeholder or a title as a field's name, so that works here too.
  const named = bestMatches(spelled(queryDeep(FIELDS, roots)), phrase);
  return named.length > 0 ? named : found;
}

/**
 * @param {string} body Such as button[name="Save"][disabled=false].
 * @param {Element} [scope]
 * @returns {Element[]}
 */
function matchRoleTarget(body, scope) {
  const invalid = () =>
    new Fault(
      'invalid_selector',
      `cannot read ${quote(`role=${body}`, 80)}`,
      `Write role=button[name="Save"]. The other filters are ${Object.keys(STATES).join(', ')}.`,
    );
  const role = /^[a-z][a-z-]*/i.exec(body)?.[0];
  if (!role) throw invalid();
  const filter = /\s*\[\s*(\w+)\s*(?:=\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\]"'][^\]]*?)\s*)?\]/y;
  /** @type {[string, string][]} */
  const states = [];
  let name;
  for (filter.lastIndex = role.length; filter.lastIndex < body.length; ) {
    const [, key, value] = filter.exec(body) ?? [];
    if (key === 'name' && value) name = parsePhrase(value);
    else if (key && Object.hasOwn(STATES, key)) states.push([key, parsePhrase(value ?? 'true').text]);
    else throw invalid();
  }
  return matchRole(role, name, scope, (element) =>
    states.every(([key, value]) => String(STATES[key](element) ?? false) === value),
  );
}

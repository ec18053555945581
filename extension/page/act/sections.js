// A date or time field that is made of sections, each of which takes its own digits.

import { describe } from '../describe.js';
import { attr, is, queryIn } from '../dom.js';
import { Fault } from '../fault.js';
import { numberOf } from '../refs.js';
import { resolve } from '../target.js';
import { nextFrame } from './stillness.js';

/** @param {Element} element */
export function sectionsOf(element) {
  const sections = is(element, '[role=group]') ? [...queryIn(element, '[role=spinbutton]:not(input)')] : [];
  return sections.length > 1 ? sections : [];
}

/**
 * @param {import('../target.js').Query} query
 * @param {string} text As the field shows it, or a date as 2026-12-31.
 * @returns {{number: number, keys: string}[]}
 */
export function planSections(query, text) {
  const field = resolve(query);
  const sections = sectionsOf(field);
  const parts = [...(text.replace(/(?<=\d)T(?=\d)/, ' ').match(/\d+|\p{L}+/gu) ?? [])];
  if (text && parts.length !== sections.length) {
    const form = sections.map((section) => attr(section, 'aria-label') ?? section.textContent).join(', ');
    throw new Fault(
      'invalid_params',
      `${describe(field)} takes ${sections.length} parts: ${form}`,
      'Write it as the field shows it.',
    );
  }
  if (/^\d{4}-\d\d-\d\d/.test(text)) {
    // The year has the largest range and the month the smallest, whatever the language.
    const ranges = sections.slice(0, 3).map((section) => Number(attr(section, 'aria-valuemax')));
    const [year, month, day] = parts;
    parts.splice(0, 3, ...ranges.map((range) => (range > 31 ? year : range <= 13 ? month : day)));
  }
  return sections.map((section, at) => ({ number: numberOf(section), keys: parts[at] ?? '' }));
}

/**
 * @param {import('../target.js').Query} query
 * @param {{keys: string}[]} plan
 * @returns {Promise<{value: string, lost: boolean}>}
 */
export async function readSections(query, plan) {
  await nextFrame();
  const field = resolve(query);
  const plain = (/** @type {string} */ text) => text.replace(/\p{Cf}/gu, '').trim();
  const lost = sectionsOf(field).some((section, at) => {
    const [shown, { keys }] = [plain(section.textContent ?? '').toLowerCase(), plan[at]];
    const number = /^\d+$/.test(shown) ? shown : attr(section, 'aria-valuenow');
    if (!keys) return /\d/.test(shown);
    return /^\d+$/.test(keys) ? Number(number) !== Number(keys) : !shown.startsWith(keys.toLowerCase());
  });
  const [first, last] = [sectionsOf(field)[0], sectionsOf(field).at(-1) ?? field];
  const span = new Range();
  span.setStartBefore(first);
  span.setEndAfter(last);
  return { value: plain(span.toString()), lost };
}

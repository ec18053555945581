// What a target that matches nothing may have meant.

import { describe } from '../describe.js';
import { isVisible, queryDeep } from '../dom.js';
import { stepsOf } from '../locate.js';
import { nameOf } from '../names.js';

const NAMED = 'a[href],button,input,select,textarea,summary,h1,h2,h3,[role],[onclick],[contenteditable]';
const MAX_EXAMINED = 2000;
const MAX_LISTED = 3;
const MIN_LIKENESS = 0.5;

/** @param {string} text */
function pairsOf(text) {
  const padded = ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}

/**
 * @param {string} target
 * @returns {string[]} The shown controls and headings whose names are most like its words.
 */
export function nearMisses(target) {
  const step = stepsOf(target).at(-1) ?? '';
  const words = /\[\s*name\s*=([^\]]*)/.exec(step)?.[1] ?? step.replace(/^\s*[a-z]+\s*=/, '');
  const wanted = pairsOf(words);
  const scored = queryDeep(NAMED)
    .slice(0, MAX_EXAMINED)
    .filter(isVisible)
    .map((element) => {
      const pairs = pairsOf(nameOf(element));
      const shared = [...wanted].filter((pair) => pairs.has(pair)).length;
      return { element, likeness: (2 * shared) / (wanted.size + pairs.size) };
    });
  return scored
    .filter(({ likeness }) => likeness >= MIN_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, MAX_LISTED)
    .map(({ element }) => describe(element));
}

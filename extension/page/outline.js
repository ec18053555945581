// A frame as an outline, one node a line, within a budget of tokens.

import { errorOverlay } from './dev-server.js';
import { pageRoot } from './dom.js';
import { Fault } from './fault.js';
import { Fitter } from './outline/fit.js';
import { lineOf } from './outline/line.js';
import { countOf } from './outline/repetition.js';
import { Survey } from './outline/survey.js';
import { foldEntry, render, tokensIn } from './outline/tree.js';
import { Walk } from './outline/walk.js';
import { selectedText } from './read/selection.js';
import { elementOf } from './refs.js';
import { isRendered } from './shown.js';
import { quote } from './strings.js';

/**
 * @typedef {object} Options
 * @property {number} budget In tokens.
 * @property {number} [scope] The number of the element to outline; by default, the whole frame.
 * @property {number | null} [offset] List the scope's items from this one on.
 * @property {boolean} [controls]
 * @property {number} [whole] Give the whole page instead, if it fits this budget with nothing left out.
 * @property {number} [depth]
 * @property {number} [level] The first level of detail to try, so that two outlines can be compared.
 */

/** @typedef {import('./outline/tree.js').Rendered & {level: number}} Outline */

/**
 * The levels of detail. The first that fits is used, and a walk that cannot fit stops early.
 * @type {import('./outline/walk.js').Detail[]}
 */
const LEVELS = [
  { over: Infinity, keep: Infinity, text: 2000 },
  { over: 60, keep: 5, text: 2000 },
  { over: 60, keep: 5, text: 300 },
  { over: 20, keep: 5, text: 160 },
  { over: 8, keep: 3, text: 100 },
  { over: 5, keep: 2, text: 60 },
];
const LISTING_LEVEL = 2;
const FOLD_RESERVE = 20;

/**
 * @param {Options} options
 * @returns {Outline & {title: string, whole?: boolean, overlay?: boolean}} `overlay` says that a dev server's error was left out.
 */
export function outline(options) {
  const root = options.scope ? elementOf(options.scope) : pageRoot();
  const title = document.title.toWellFormed();
  if (root instanceof HTMLSelectElement) return { ...listOptions(root, options), title };
  if (options.scope && !isRendered(root)) throw new Fault('not_visible', 'the target is hidden, so it has no outline');
  const overlay = errorOverlay()?.host;
  const survey = new Survey(overlay);
  const whole = options.whole ? wholeOf(root, survey, options.whole) : undefined;
  const shown = whole ?? outlineOf(root, options, survey);
  const selected = options.scope || options.controls ? '' : selectedText();
  if (selected) shown.lines.push(`selected ${quote(selected)}`);
  return { ...shown, title, whole: Boolean(whole), overlay: Boolean(overlay) };
}

/**
 * @param {Element} root
 * @param {Survey} survey
 * @param {number} budget
 * @returns {Outline | undefined}
 */
function wholeOf(root, survey, budget) {
  const walk = new Walk(survey, LEVELS[0], false, budget);
  const entries = walk.outline(root);
  const rendered = walk.gaveUp ? undefined : render(entries);
  return rendered && rendered.tokens <= budget ? { ...rendered, level: 0 } : undefined;
}

/**
 * @param {Element} root
 * @param {Options} options
 * @param {Survey} [survey]
 * @returns {Outline}
 */
export function outlineOf(root, options, survey = new Survey()) {
  const { budget, offset, controls = false, depth = 0, level: firstLevel = 0 } = options;
  const { items } = survey.of(root, false);
  /** @type {[number, number] | undefined} */
  let range;
  /** @type {import('./outline/tree.js').Entry[]} */
  const rest = [];
  if (typeof offset === 'number') {
    requireOffset(offset, items.length);
    const walk = new Walk(survey, LEVELS[LISTING_LEVEL], controls, Infinity);
    const end = endOfPage(
      offset,
      items.length,
      budget,
      (index) => render(walk.outline(root, [index, index + 1]), depth).tokens,
    );
    range = [offset, end];
    if (end < items.length) rest.push(foldEntry(root, end, countOf(items[end], items.length - end)));
  }

  for (let level = Math.min(firstLevel, LEVELS.length - 1); ; level++) {
    const isLast = level === LEVELS.length - 1;
    const walk = new Walk(survey, LEVELS[level], controls, isLast ? Infinity : budget);
    const children = walk.outline(root, range);
    if (walk.gaveUp) continue;
    const rendered = render([...children, ...rest], depth);
    if (rendered.tokens <= budget) return { ...rendered, level };
    if (isLast) {
      const whole = new Fitter(survey.notable()).fit(
        { line: '', element: root, children, offset: 0 },
        budget - rest.length * FOLD_RESERVE,
      );
      return { ...render([whole, ...rest], depth), level };
    }
  }
}

/**
 * @param {number} offset
 * @param {number} count
 */
function requireOffset(offset, count) {
  if (offset > 0 && offset >= count) {
    throw new Fault(
      'invalid_params',
      `offset ${offset} is past the end: the target has ${count} items`,
      'Take a new `snapshot`, and use the offset that its fold gives.',
    );
  }
}

/**
 * @param {number} start
 * @param {number} count
 * @param {number} budget
 * @param {(index: number) => number} costOf
 * @returns {number} The index after the last item that fits. The first always does.
 */
function endOfPage(start, count, budget, costOf) {
  let left = budget - FOLD_RESERVE;
  for (let index = start; index < count; index++) {
    left -= costOf(index);
    if (left < 0) return Math.max(index, start + 1);
  }
  return count;
}

/**
 * A closed select draws none of its options, so no walk finds them.
 * @param {HTMLSelectElement} select
 * @param {Options} options
 * @returns {Outline}
 */
function listOptions(select, { budget, offset }) {
  const options = [...select.options];
  const start = offset ?? 0;
  requireOffset(start, options.length);
  /** @type {(option: HTMLOptionElement) => string} */
  const lineFor = (option) => lineOf(option, 'option', option.label);
  const end = endOfPage(start, options.length, budget, (index) => tokensIn(lineFor(options[index])));
  /** @type {import('./outline/tree.js').Entry[]} */
  const entries = options.slice(start, end).map((option) => ({ line: lineFor(option), children: [], offset: 0 }));
  if (end < options.length) entries.push(foldEntry(select, end, countOf(options[end], options.length - end)));
  return { ...render(entries), level: 0 };
}

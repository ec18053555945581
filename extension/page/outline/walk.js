// One walk over the page, at one level of detail.

import { is, setOf, tagOf } from '../dom.js';
import { NAMED_BY_CONTENT, VALUE_ROLES } from '../names.js';
import { refOf } from '../refs.js';
import { roleOf } from '../roles.js';
import { levelOf } from '../states.js';
import { collapse, quote } from '../strings.js';
import { DRAGGABLE } from './clues.js';
import { headingLine, lineOf, statesOf } from './line.js';
import { countOf, planFolds } from './repetition.js';
import { foldEntry, ungrouped } from './tree.js';

/** @typedef {import('./tree.js').Entry} Entry */
/** @typedef {import('./survey.js').Facts} Facts */
/** @typedef {import('./repetition.js').Folding & {text: number}} Detail `text` is the longest text shown. */

// Roles that mean something with nothing in them.
const STAND_ALONE = setOf('iframe img canvas video audio progressbar meter dialog alertdialog');
// What an outline of controls keeps around them, since it tells them apart.
const CONTEXT = setOf('dialog alertdialog row menu tablist radiogroup group navigation');
const SEPARATOR = /^[,.;:|·•/]$/;
// A cell with more in it than this is page layout, not data.
const MAX_CELL_ENTRIES = 6;
const MAX_CELL_LENGTH = 120;
// A clickable with more in it than this shows its text beneath it, and not as its name.
const MAX_LABEL_ENTRIES = 3;
const MAX_LABEL_LENGTH = 80;
// An inline element with more entries than this is a container, as custom elements often are.
const MAX_INLINE_ENTRIES = 5;
// A walk's running cost is a low estimate in tokens, only good for giving up early.
const COST_OF_ELEMENT = 0.2;
const COST_OF_LINE = 7;
const CHARACTERS_A_TOKEN = 6;
const SAMPLE = 6;
const LONG_LIST = 100;

export class Walk {
  spent = 0;

  /**
   * @param {import('./survey.js').Survey} survey
   * @param {Detail} detail
   * @param {boolean} controlsOnly
   * @param {number} allowance The cost at which to give up.
   */
  constructor(survey, detail, controlsOnly, allowance) {
    this.survey = survey;
    this.detail = detail;
    this.controlsOnly = controlsOnly;
    this.allowance = allowance;
  }

  get gaveUp() {
    return this.spent > this.allowance;
  }

  /**
   * @param {Element} element
   * @param {[start: number, end: number]} [range] Only these of its items, unfolded, and not the element itself.
   * @returns {Entry[]}
   */
  outline(element, range) {
    const entries = range
      ? this.#content(element, this.survey.of(element, false), false, range)
      : this.#visit(element, false, false);
    const sealed = this.#seal(entries);
    return this.controlsOnly ? onlyControls(sealed) : sealed;
  }

  /**
   * @param {Element} element
   * @param {boolean} underPointer
   * @param {boolean} mute Whether its text has been said already, as a name.
   * @returns {Entry[]}
   */
  #visit(element, underPointer, mute) {
    this.spent += COST_OF_ELEMENT;
    const facts = this.survey.of(element, underPointer);
    // The parts of a control are no controls of their own.
    const role = mute && facts.role === 'clickable' ? '' : facts.role;
    if (!role) return this.#passThrough(element, facts, this.#content(element, facts, mute || Boolean(facts.mute)));
    if (role === 'row') return this.#row(element, facts);
    const saysAll = NAMED_BY_CONTENT.has(role) || VALUE_ROLES.has(role);
    const content = role === 'textbox' ? [] : this.#seal(this.#content(element, facts, mute || saysAll), facts.name);
    if (mute && !facts.control && !VALUE_ROLES.has(role) && role !== 'iframe') return content;
    if (facts.control || (facts.name && !this.controlsOnly))
      this.spent += COST_OF_LINE + Math.min(facts.name.length, MAX_CELL_LENGTH) / CHARACTERS_A_TOKEN;
    return entriesFor(element, facts, content);
  }

  /**
   * @param {Element} element One with no line of its own.
   * @param {Facts} facts
   * @param {Entry[]} content
   * @returns {Entry[]}
   */
  #passThrough(element, { display }, content) {
    const inline = (display.startsWith('inline') || display === 'contents') && tagOf(element) !== 'br';
    if (inline && content.length <= MAX_INLINE_ENTRIES) {
      return display.startsWith('inline-') ? [textEntry(' '), ...content, textEntry(' ')] : content;
    }
    const children = this.#seal(content);
    // Even an empty group ends the text before it.
    return children.length === 1 ? children : [{ line: '', element, children, offset: 0 }];
  }

  /**
   * @param {Element} element
   * @param {Facts} facts
   * @param {boolean} mute
   * @param {[number, number]} [range]
   * @returns {Entry[]}
   */
  #content(element, { items, spaced, pointer }, mute, range) {
    /** @type {Entry[]} */
    const entries = [];
    /** @type {(entry: Entry, offset: number) => void} */
    const add = (entry, offset) => {
      const last = entries.at(-1);
      if (entry.flowing && last?.flowing) last.words += entry.words ?? '';
      else entries.push(Object.assign(entry, { offset }));
    };
    const folds = range || mute ? undefined : planFolds(items, this.detail, this.survey.notable);
    const [start, end] = range ?? [0, items.length];
    const spentBefore = this.spent;
    for (let index = start; index < end && !this.gaveUp; index++) {
      if (index === SAMPLE && folds?.size === 0 && end > LONG_LIST) this.#foresee(this.spent - spentBefore, end);
      const item = items[index];
      const folded = folds?.get(index);
      if (spaced.has(index)) add(textEntry(' '), index);
      if (folded) {
        add(foldEntry(element, index, countOf(item, folded)), index);
        index += folded - 1;
      } else if (item instanceof Element) {
        for (const entry of this.#visit(item, pointer, mute)) add(entry, index);
      } else if (!mute) {
        add(textEntry(item.nodeValue ?? ''), index);
      }
    }
    if (spaced.has(end)) add(textEntry(' '), end);
    return entries;
  }

  /**
   * Gives up at once on a long list whose first items show that it cannot fit.
   * @param {number} sampleCost
   * @param {number} count
   */
  #foresee(sampleCost, count) {
    if ((sampleCost / SAMPLE) * count > this.allowance) this.spent = Number.MAX_VALUE;
  }

  /**
   * Ends the flowing texts, and drops what is empty, repeats a name beside it, or only separates links.
   * @param {Entry[]} entries
   * @param {string} [parentName]
   * @returns {Entry[]}
   */
  #seal(entries, parentName) {
    for (const entry of entries) {
      if (!entry.flowing) continue;
      entry.flowing = false;
      entry.words = collapse(entry.words ?? '');
      entry.line = entry.words && quote(entry.words, this.detail.text);
      if (!this.controlsOnly) this.spent += entry.line.length / CHARACTERS_A_TOKEN;
    }
    const filled = entries.filter((entry) => entry.line || entry.children.length > 0);
    return filled.filter(({ role, words }, index) => {
      const next = filled[index + 1];
      if (role !== 'text') return true;
      const isAfterLink = filled[index - 1]?.role === 'link';
      return (
        !isSame(words, parentName) &&
        !(next?.control && isSame(next.words, words)) &&
        !(isAfterLink && SEPARATOR.test(words ?? ''))
      );
    });
  }

  /**
   * A row is one line of its cells' texts, with its controls beneath.
   * @param {Element} element
   * @param {Facts} facts
   * @returns {Entry[]}
   */
  #row(element, facts) {
    const cells = facts.items.map((_, index) => this.#seal(this.#content(element, facts, false, [index, index + 1])));
    const contents = cells.map(ungrouped);
    if (contents.every((content) => content.length === 0)) return [];
    this.spent += COST_OF_LINE;
    if (!contents.every(isData))
      return [
        {
          line: facts.control ? lineOf(element, 'row', '', { hasContent: true }) : '',
          element,
          control: facts.control,
          children: cells.flat(),
          offset: 0,
        },
      ];

    // A control's name holds its column's place, which the last columns do not need.
    const shown = contents.slice(
      0,
      1 + contents.findLastIndex((content) => content.some((entry) => entry.role === 'text')),
    );
    const limit = Math.min(this.detail.text, MAX_CELL_LENGTH);
    const texts = shown.map((content) => quote(collapse(content.map((entry) => entry.words ?? '').join(' ')), limit));
    const isHeader = facts.items.every((cell) => cell instanceof Element && roleOf(cell) === 'columnheader');
    const words = isHeader
      ? ['columns', ...texts]
      : ['row', ...texts, `[${refOf(element)}]`, ...statesOf(element, 'row')];
    const children = contents.flatMap((content, offset) =>
      content.filter((entry) => entry.role !== 'text').map((entry) => ({ ...entry, offset })),
    );
    return [{ line: words.join(' '), role: 'row', element, control: facts.control, children, offset: 0 }];
  }
}

/**
 * @param {string} [text]
 * @param {string} [name] It may be in the case that a style sheet draws it in.
 */
function isSame(text, name) {
  return text?.length === name?.length && text?.toLowerCase() === name?.toLowerCase();
}

/**
 * @param {string} words
 * @returns {Entry}
 */
function textEntry(words) {
  return { line: '', role: 'text', words, flowing: true, children: [], offset: 0 };
}

/**
 * @param {Entry[]} cell
 * @returns {boolean}
 */
function isData(cell) {
  return (
    cell.length <= MAX_CELL_ENTRIES &&
    cell.every(({ role }) => role !== 'table' && role !== 'heading' && role !== 'fold')
  );
}

/**
 * @param {Element} element
 * @param {Facts} facts
 * @param {Entry[]} content
 * @returns {Entry[]} The element's entry; or its content, where a line for it would add nothing.
 */
function entriesFor(element, { role, name, control, standsFor }, content) {
  /** @type {(line: string, words?: string, children?: Entry[]) => Entry[]} */
  const entry = (line, words = name, children = content) => [
    { line, role, words, element, control, children, offset: 0 },
  ];
  if (standsFor) return entry(lineOf(standsFor, role, name, { actedOn: element }));
  const inside = ungrouped(content);
  if (role === 'heading' && !control) {
    // A heading that is one link is said once.
    const isLink = inside.length === 1 && inside[0].role === 'link' && inside[0].words === name;
    if (isLink) return [{ ...inside[0], line: `${inside[0].line} h${levelOf(element)}` }];
    return name ? entry(headingLine(element, name)) : content;
  }
  const words = inside.map((child) => child.words).join(' ');
  const isLabel =
    inside.length > 0 &&
    inside.length <= MAX_LABEL_ENTRIES &&
    words.length <= MAX_LABEL_LENGTH &&
    inside.every((child) => child.role === 'text' || child.role === 'img');
  if (control && !name && isLabel) return entry(lineOf(element, role, words), words, []);
  // A wrapper that only passes clicks on to one control, and at most repeats its words.
  const [only, ...others] = inside.filter((child) => child.control);
  const isWrapper =
    only &&
    others.length === 0 &&
    inside.every((child) => child === only || child.words === only.words || child.role === 'img');
  if (role === 'clickable' && isWrapper && !is(element, DRAGGABLE) && (!name || !only.words || name === only.words)) {
    const isRenamed = name && !only.words && only.element && only.role;
    return [
      isRenamed ? { ...only, words: name, line: lineOf(only.element ?? element, only.role ?? role, name) } : only,
    ];
  }
  if (!control && !name) {
    if (inside.length === 0 && !STAND_ALONE.has(role)) return [];
    if (role === 'listitem') return inside.length === 1 ? content : entry(role);
  }
  return entry(lineOf(element, role, name, { hasContent: inside.length > 0 }));
}

/**
 * @param {Entry[]} entries
 * @returns {Entry[]}
 */
function onlyControls(entries) {
  return entries.flatMap((entry) => {
    if (entry.role === 'fold' || entry.role === 'iframe' || entry.role === 'alert') return entry;
    // A clickable with no name is known by its text.
    if (entry.role === 'clickable' && !entry.words) return entry;
    const children = onlyControls(entry.children);
    if (entry.control) return { ...entry, children };
    if (children.length === 0) return [];
    return { ...entry, children, line: CONTEXT.has(entry.role ?? '') ? entry.line : '' };
  });
}

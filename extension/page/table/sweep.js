// Reads all of a virtualized grid by scrolling it both ways, and then puts it back.

import { containerOf } from '../act/scroll.js';
import { nextFrame } from '../act/stillness.js';
import { rectOf } from '../dom.js';
import { elementOf } from '../refs.js';
import { awaitRows, cellText, chooseTable, columnNames, countIn, rowsOf } from './layout.js';
import { LOAD_LIMIT_MS, Patience } from './patience.js';

/** How long a grid that gives no count may take to add rows at its end. */
const END_LIMIT_MS = 400;
/** After this many frames with no change, rows are as complete as they will be. */
const STEADY_FRAMES = 2;
/** A frame that did not come in time says little: a busy browser has drawn nothing in it. */
const MISSED_FRAME_WORTH = 0.125;
/** A row that reads the same and is further off is another. */
const MAX_SHIFT_ROWS = 5;
const MAX_BACK_STEPS = 3;
const SIDE_STEP = 0.25;

/** @typedef {import('./layout.js').Row & {top: number, bottom: number, texts?: string[]}} PlacedRow */

class Sweep {
  /** @type {string[]} */
  names = [];
  /**
   * By the row's index, or else its number.
   * @type {Map<number, string[]>}
   */
  rows = new Map();
  headerRows = 0;
  hasJumped = false;
  #patience = new Patience();

  /**
   * @param {import('./layout.js').Table} table
   * @param {number} maxRows
   */
  constructor(table, maxRows) {
    this.table = table;
    this.maxRows = maxRows;
    const cells = rowsOf(table).body.at(-1)?.cells.filter(Boolean) ?? [];
    const paneOf = (/** @type {boolean} */ sideways) =>
      cells.map((cell) => containerOf(cell?.parentElement ?? null, sideways)).find(Boolean) ?? undefined;
    this.pane = paneOf(false);
    this.sidePane = paneOf(true);
    this.start = { top: this.pane?.scrollTop, left: this.sidePane?.scrollLeft };
    this.steps = this.#run();
  }

  putBack() {
    this.pane?.scrollTo({ top: this.start.top, behavior: 'instant' });
    this.sidePane?.scrollTo({ left: this.start.left, behavior: 'instant' });
  }

  async *#run() {
    await awaitRows(this.table);
    await this.#scroll(this.sidePane, { left: 0 }, STEADY_FRAMES);
    do yield* this.#down();
    while (await this.#aside());
  }

  /**
   * @param {Element | undefined} pane
   * @param {ScrollToOptions} to
   * @param {number} frames
   */
  async #scroll(pane, to, frames) {
    pane?.scrollTo({ ...to, behavior: 'instant' });
    for (let frame = 0; pane && frame < frames; frame++) await nextFrame();
    // A grid draws its rows later in that frame.
    await scheduler.postTask(() => {});
  }

  /** @returns {Promise<boolean>} Whether it found more columns. It goes as far as keeps the first of those drawn. */
  async #aside() {
    const pane = this.sidePane;
    const declared = countIn(this.table[0], 'aria-colcount');
    let first;
    while (pane && !(declared && Object.keys(this.names).length >= declared)) {
      const from = pane.scrollLeft;
      const direction = getComputedStyle(pane).direction === 'rtl' ? -1 : 1;
      await this.#scroll(pane, { left: from + direction * pane.clientWidth * SIDE_STEP }, STEADY_FRAMES);
      if (pane.scrollLeft === from) break;
      const drawn = columnNames(rowsOf(this.table));
      if (first !== undefined && drawn[first] === undefined) {
        await this.#scroll(pane, { left: from }, STEADY_FRAMES);
        break;
      }
      first ??= Object.keys(drawn)
        .map(Number)
        .find((at) => this.names[at] === undefined);
    }
    return first !== undefined;
  }

  /** @returns {PlacedRow[]} From the top. */
  #drawn() {
    const { headers, body } = rowsOf(this.table);
    this.headerRows = headers.length;
    const isPage = !this.pane || this.pane === document.scrollingElement;
    const origin = (isPage || !this.pane ? 0 : rectOf(this.pane).top) - (this.pane?.scrollTop ?? 0);
    const placed = body.map((row) => {
      const { top, bottom } = rectOf(row.row);
      return { ...row, top: top - origin, bottom: bottom - origin };
    });
    return placed.sort((a, b) => a.top - b.top);
  }

  /**
   * A grid may keep a focused or pinned row drawn far from the others.
   * @param {PlacedRow[]} drawn
   * @param {PlacedRow | undefined} last
   * @returns {PlacedRow[]} Those that follow the last one with no gap.
   */
  #following(drawn, last) {
    const chain = [];
    const viewEnd = (this.pane?.scrollTop ?? 0) + Math.max(this.pane?.clientHeight ?? 0, innerHeight);
    for (let before = last, at = 0; at < drawn.length; at++) {
      const row = drawn[at];
      if (before && (row.index ? row.index <= before.index : row.top <= before.top + 1)) continue;
      const isNext = before
        ? (row.index && row.index === before.index + 1) || row.top - before.bottom < (row.bottom - row.top) / 2
        : row.top < viewEnd || !this.pane || this.pane === document.scrollingElement;
      if (!isNext) break;
      chain.push(row);
      before = row;
    }
    return chain;
  }

  /**
   * A grid that numbers no rows may also shift them as it scrolls, so the last row is found again by what it says.
   * @param {PlacedRow[]} drawn
   * @param {PlacedRow | undefined} last
   */
  #findAgain(drawn, last) {
    if (!last?.texts) return last;
    const { texts, top } = last;
    const isNear = (/** @type {PlacedRow} */ row) => Math.abs(row.top - top) < MAX_SHIFT_ROWS * (last.bottom - top);
    const nearest = drawn.filter(isNear).sort((a, b) => Math.abs(a.top - top) - Math.abs(b.top - top));
    const agreeing = (/** @type {PlacedRow} */ { cells }) =>
      texts.filter((text, at) => text && cellText(cells[at]) === text).length;
    const filled = texts.filter(Boolean).length;
    const found = nearest.find((row) => agreeing(row) === filled) ?? nearest.find((row) => agreeing(row) * 2 > filled);
    return found && { ...found, texts };
  }

  /**
   * @param {PlacedRow | undefined} last
   * @param {number} limit How long to wait for any.
   */
  async #awaitFollowing(last, limit) {
    const width = (/** @type {PlacedRow} */ { cells }) => cells.filter((cell) => cell?.hasChildNodes()).length;
    const areCellsIn = this.#patience.watchScreen();
    let [was, steady] = ['', 0];
    for (let began = performance.now(), frame; ; frame = await nextFrame()) {
      const drawn = this.#drawn();
      const anchor = this.#findAgain(drawn, last);
      const chain = this.#following(drawn, anchor ?? last);
      const widths = chain.map(width);
      steady = String(widths) === was ? steady + (typeof frame === 'number' ? 1 : MISSED_FRAME_WORTH) : 0;
      was = String(widths);
      // A row with nothing in it stands for one that is still loading.
      const isFilled = chain.length > 0 && !widths.includes(0);
      const isWhole = isFilled && last !== undefined && widths.every((each) => each >= width(last));
      const isSteady = steady >= STEADY_FRAMES;
      // Rows that are still being drawn get longer, since a cell that is missed would pass for an empty one.
      const isLate = performance.now() - began > (chain.length > 0 && limit > 0 && !isSteady ? LOAD_LIMIT_MS : limit);
      const isSettled = !this.pane || areCellsIn(chain.map(({ cells }) => cells.map(cellText)));
      if (isSettled && (isWhole || (isFilled && isSteady) || isLate)) return { drawn, chain, anchor };
    }
  }

  async *#down() {
    const { pane } = this;
    this.#patience = new Patience();
    await this.#scroll(pane, { top: 0 }, STEADY_FRAMES);
    Object.assign(this.names, columnNames(rowsOf(this.table)));
    /** @type {PlacedRow | undefined} */
    let last;
    // How far above the view the grid draws, which each step may therefore skip. Below 0, how far each stays back.
    let [lead, mayLead, backSteps] = [0, true, 0];
    for (let count = 0; count < this.maxRows; yield) {
      const declared = countIn(this.table[0], 'aria-rowcount');
      if (declared && count >= declared - this.headerRows && last) return;
      const isAtEnd = !pane || pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1;
      const { drawn, chain, anchor } = await this.#awaitFollowing(
        last,
        !pane ? 0 : lead !== 0 || isAtEnd ? END_LIMIT_MS : LOAD_LIMIT_MS,
      );
      if (pane && last && !anchor && backSteps++ < MAX_BACK_STEPS) {
        const back = 2 * (last.bottom - last.top);
        lead = Math.max(lead - back, -pane.clientHeight / 2);
        await this.#scroll(pane, { top: pane.scrollTop - back * backSteps }, STEADY_FRAMES);
        continue;
      }
      this.hasJumped ||= Boolean(last && !anchor);
      [last, backSteps] = [anchor ?? last, 0];
      const beyond = drawn.filter(({ top }) => !last || top > last.top + 1);
      if (chain.length === 0 && lead !== 0) {
        [lead, mayLead] = [0, false];
      } else {
        const taken = (chain.length > 0 ? chain : this.#following(beyond, undefined)).slice(0, this.maxRows - count);
        if (taken.length === 0) return;
        for (const row of taken) this.#take(row, count++);
        const above = drawn
          .slice(0, drawn.indexOf(taken[0]))
          .findLastIndex((row, at) => drawn[at + 1].top - row.bottom > row.bottom - row.top);
        if (mayLead && last?.index) lead = Math.max(0, (pane?.scrollTop ?? 0) - drawn[above + 1].bottom);
        last = taken[taken.length - 1];
        if (!last.index) last.texts = last.cells.map(cellText);
        if (!last.index && mayLead && lead === 0)
          lead = -Math.min(2 * (last.bottom - last.top), (pane?.clientHeight ?? 0) / 2);
      }
      await this.#scroll(pane, { top: (last?.bottom ?? 0) + lead - (lead > 0 ? 0 : 1) }, 1);
    }
  }

  /**
   * @param {PlacedRow} row
   * @param {number} number
   */
  #take({ index, cells }, number) {
    const key = index || number;
    const [texts, drawn] = [this.rows.get(key) ?? [], cells.map(cellText)];
    this.#patience.accept(drawn);
    drawn.forEach((text, at) => {
      texts[at] ||= text;
    });
    this.rows.set(key, texts);
  }
}

/** @type {Sweep | undefined} */
let sweep;

tabwire.onRelease(endSweep);

export function endSweep() {
  takeSweep();
}

/**
 * @param {number} scope An element's number, or 0.
 * @param {number} maxRows
 */
export function beginSweep(scope, maxRows) {
  endSweep();
  sweep = new Sweep(chooseTable(scope ? elementOf(scope) : undefined), maxRows);
}

/**
 * @param {number} millis After which it pauses, so that the broker can stop it.
 * @returns {Promise<boolean>} Whether it is done.
 */
export async function continueSweep(millis) {
  for (const began = performance.now(); sweep && performance.now() - began < millis; ) {
    if ((await sweep.steps.next()).done) return true;
  }
  return !sweep;
}

/** @returns {Sweep | undefined} */
export function takeSweep() {
  const ended = sweep;
  sweep = undefined;
  // A step that is under way would scroll it again.
  ended?.steps.return().then(() => ended.putBack());
  ended?.putBack();
  return ended;
}

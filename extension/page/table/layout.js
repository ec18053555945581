// Finds a table, and lays the rows that it has drawn out as cells.

import { nextFrame } from '../act/stillness.js';
import { describe } from '../describe.js';
import {
  attr,
  childrenOf,
  closestDeep,
  containsDeep,
  is,
  isVisible,
  parentOf,
  queryDeep,
  rectOf,
  rootsIn,
} from '../dom.js';
import { Fault } from '../fault.js';
import { nameOf } from '../names.js';
import { textOf } from '../read/text.js';
import { roleOf } from '../roles.js';
import { isRendered } from '../shown.js';
import { checkedOf } from '../states.js';
import { collapse } from '../strings.js';

/** @typedef {{row: Element, index: number, cells: (Element | undefined)[]}} Row `index` is its aria-rowindex, or 0. */
/** @typedef {Element[]} Table One element, or the header's table and then the body's. */

const TABLES = 'table:not([role=presentation],[role=none]),[role=table],[role=grid],[role=treegrid]';
const ROWS = 'tr,[role=row]';
const CELLS = 'td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]';
// A colspan of 1000 is a way to say "all", and no real column.
const MAX_SPAN = 100;
const MAX_COLUMNS = 2000;
const MAX_LISTED = 10;
/** How far apart in the document a header and its body may be. */
const MAX_SPLIT_LEVELS = 3;
const MIN_DRAWN_ROWS = 3;
const FADE_LIMIT_MS = 1000;

/**
 * @param {Element} header
 * @param {Element | undefined} body
 * @returns {boolean} Whether they are one table, split so that the body scrolls under its header.
 */
function areHalves(header, body) {
  if (
    !body ||
    containsDeep(header, body) ||
    Math.abs(rectOf(header).left - rectOf(body).left) > rectOf(header).width / 2
  )
    return false;
  let common = parentOf(body);
  for (let level = 0; level < MAX_SPLIT_LEVELS && common && !containsDeep(common, header); level++)
    common = parentOf(common);
  if (!common || !containsDeep(common, header)) return false;
  const top = rowsOf([header]);
  return top.body.length === 0 && top.headers.length > 0 && rowsOf([body]).headers.length === 0;
}

/**
 * @param {Element} [scope]
 * @returns {Table}
 */
export function chooseTable(scope) {
  const named = scope && is(scope, TABLES) ? scope : undefined;
  const elements = queryDeep(TABLES, rootsIn(named ? undefined : scope)).filter(isVisible);
  /** @type {Table[]} */
  const tables = [];
  for (let at = 0; at < elements.length; at++) {
    const matters = !named || elements[at] === named || elements[at + 1] === named;
    tables.push(matters && areHalves(elements[at], elements[at + 1]) ? [elements[at], elements[++at]] : [elements[at]]);
  }
  if (named) return tables.find((table) => table.includes(named)) ?? [named];
  if (tables.length === 1) return tables[0];
  if (tables.length > 1) {
    const listed = tables
      .slice(0, MAX_LISTED)
      .map(([first]) => describe(first))
      .join(', ');
    throw new Fault('ambiguous', `there are ${tables.length} tables: ${listed}`, 'Give one of these refs as `target`.');
  }
  const around = scope && closestDeep(scope, TABLES);
  if (around) return chooseTable(around);
  throw new Fault(
    'not_found',
    'there is no table here',
    'For a table in a frame, give its ref as `target`. For other repeated items, use `extract`.',
  );
}

/**
 * @param {Element} whole
 * @param {string} selector
 * @returns {Element[]} Its shown rows or cells, and not those of a table inside it.
 */
function partsOf(whole, selector) {
  return childrenOf(whole).flatMap((child) => {
    if (!(child instanceof Element) || !isRendered(child)) return [];
    if (is(child, selector)) return child;
    return is(child, TABLES) ? [] : partsOf(child, selector);
  });
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function countIn(element, name) {
  return Math.max(Number(attr(element, name)) || 0, 0);
}

/** @param {Element} row Only a row that a script places can be on its way in or out. */
function isTransparent(row) {
  return attr(row, 'role') !== null && getComputedStyle(row).opacity === '0';
}

/** @param {Table} table After a sort or a filter, a grid shows its old rows and its new ones for a moment. */
export async function awaitRows(table) {
  const isChanging = () => {
    const isFade = (/** @type {Animation} */ animation) =>
      animation instanceof CSSTransition &&
      animation.transitionProperty === 'opacity' &&
      is(/** @type {Element} */ (/** @type {KeyframeEffect} */ (animation.effect).target), ROWS);
    return table.some((part) => part.getAnimations({ subtree: true }).some(isFade));
  };
  if (!is(table[0], '[aria-rowcount],[role=grid],[role=treegrid]')) return;
  await nextFrame();
  for (const began = performance.now(); isChanging() && performance.now() - began < FADE_LIMIT_MS; ) await nextFrame();
}

/**
 * @param {Element[]} elements
 * @returns {Row[]} With a cell that spans standing in each place that it covers. Parts of one row, as pinned columns make, are joined.
 */
function layOut(elements) {
  /** @type {Row[]} */
  const rows = elements.map((row) => ({ row, index: countIn(row, 'aria-rowindex'), cells: [] }));
  rows.forEach(({ row, cells }, at) => {
    let column = Math.max(countIn(row, 'aria-colindex') - 1, 0);
    for (const cell of partsOf(row, CELLS)) {
      while (cells[column]) column++;
      column = Math.min((countIn(cell, 'aria-colindex') || column + 1) - 1, MAX_COLUMNS);
      const { colSpan = countIn(cell, 'aria-colspan') || 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
      const end = column + Math.min(colSpan, MAX_SPAN);
      for (const covered of rows.slice(at, rowSpan === 0 ? undefined : at + rowSpan)) {
        for (let place = column; place < end; place++) covered.cells[place] = cell;
      }
      column = end;
    }
  });
  if (!rows.every(({ index }) => index > 0)) return rows;
  /** @type {Map<string, Row>} */
  const joined = new Map();
  for (const part of rows) {
    // Some grids count their header and their body each from 1.
    const key = `${part.index} ${isHeader(part)}`;
    const whole = joined.get(key);
    if (!whole) joined.set(key, part);
    else if (part.cells.some((cell) => cell && attr(cell, 'aria-colindex') === null)) whole.cells.push(...part.cells);
    else Object.assign(whole.cells, part.cells);
  }
  return [...joined.values()].sort((a, b) => a.index - b.index);
}

/** @param {Row} row */
function isHeader({ row, cells }) {
  const isName = (/** @type {Element | undefined} */ cell) => cell && roleOf(cell) === 'columnheader';
  const isHeading = cells.length > 0 && cells.every((cell) => !cell || isName(cell) || !cellText(cell));
  return (
    is(row, 'thead > tr') || (isHeading && (cells.some(cellText) || (attr(row, 'role') !== null && cells.some(isName))))
  );
}

/**
 * @param {Table} table
 * @returns {{headers: Row[], body: Row[]}}
 */
export function rowsOf(table) {
  const drawn = table.flatMap((part) => partsOf(part, ROWS)).filter((row) => !isTransparent(row));
  const laidOut = layOut(drawn);
  const isWide = laidOut.some(({ cells }) => new Set(cells).size > 1);
  // A virtualized table stands on such rows in place of those that it has not drawn.
  const isSpacer = (/** @type {Row} */ { index, cells }) =>
    !index && (cells.length === 0 || (isWide && new Set(cells).size === 1 && !cells[0]?.hasChildNodes()));
  const headers = laidOut.filter((row) => !isSpacer(row));
  const firstData = headers.findIndex((row) => !isHeader(row));
  return { headers, body: headers.splice(firstData < 0 ? headers.length : firstData) };
}

/**
 * @param {Table} table
 * @param {Row[]} body
 * @returns {boolean} Whether it keeps room for many more rows than it has drawn.
 */
export function keepsRoom(table, body) {
  if (body.length < MIN_DRAWN_ROWS) return false;
  const drawn = rectOf(body[body.length - 1].row).bottom - rectOf(body[0].row).top;
  const whole = table[table.length - 1];
  const outermost =
    whole.parentElement?.childElementCount === 1 && !is(whole.parentElement, 'body') ? whole.parentElement : whole;
  for (let at = parentOf(body[0].row); at && containsDeep(outermost, at); at = parentOf(at)) {
    if (at.scrollHeight > 2 * drawn + innerHeight) return true;
  }
  return false;
}

/**
 * @param {{headers: Row[], body: Row[]}} rows
 * @returns {string[]} Sparse where a grid has not drawn a column. One with no header is named by its number.
 */
export function columnNames({ headers, body }) {
  /** @type {string[]} */
  const names = [];
  for (const { cells } of [...headers.slice(-1), ...body]) {
    cells.forEach((_, at) => {
      names[at] ??=
        collapse([...new Set(headers.map((header) => cellText(header.cells[at])))].join(' ')) || String(at + 1);
    });
  }
  return names;
}

/**
 * @param {Element | undefined} cell
 * @returns {string}
 */
export function cellText(cell) {
  if (!cell) return '';
  const { firstChild } = cell;
  if (firstChild instanceof Text && !firstChild.nextSibling) return collapse(firstChild.data).toWellFormed();
  const text = textOf(cell);
  if (text) return text;
  const sign = cell.querySelector('input,img,[aria-checked],[aria-label]');
  const checked = sign ? checkedOf(sign) : undefined;
  if (checked !== undefined) return checked ? 'checked' : 'unchecked';
  return sign ? nameOf(sign).toWellFormed() : '';
}

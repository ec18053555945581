// A table's cells as rows of text, filtered and paged here so that only the wanted rows leave the page.

import { attr, closestDeep } from '../dom.js';
import { Fault } from '../fault.js';
import { elementOf, refOf } from '../refs.js';
import { collapse, quote } from '../strings.js';
import { decimalMarkOf } from './amounts.js';
import { comparison } from './compare.js';
import { awaitRows, cellText, chooseTable, columnNames, countIn, keepsRoom, rowsOf } from './layout.js';
import { takeSweep } from './sweep.js';

/**
 * @typedef {object} Query
 * @property {number} [scope]
 * @property {{column: string, operator: string, value: string}[]} where An empty column stands for any.
 * @property {string[]} columns
 * @property {number} offset
 * @property {number} limit
 * @property {number} refs How many of the rows get one.
 */

/** @typedef {{row?: Element, text: (column: number) => string}} Entry */

/** @param {Query} query */
export async function readTable(query) {
  const table = chooseTable(query.scope ? elementOf(query.scope) : undefined);
  await awaitRows(table);
  const rows = rowsOf(table);
  const records = rows.body.map(({ row, cells }) => ({ row, text: (/** @type {number} */ at) => cellText(cells[at]) }));
  const result = select(table[0], columnNames(rows), records, rows.headers.length, query);
  return { ...result, virtualized: result.undrawn === 0 && keepsRoom(table, rows.body) };
}

/** @param {Query} query */
export function readSwept(query) {
  const sweep = takeSweep();
  if (!sweep) throw new Fault('stale_ref', 'the table has left the page');
  const inOrder = [...sweep.rows].sort(([a], [b]) => a - b);
  const records = inOrder.map(([, texts]) => ({ text: (/** @type {number} */ at) => texts[at] ?? '' }));
  const result = select(sweep.table[0], sweep.names, records, sweep.headerRows, query);
  const empty = inOrder.filter(([, texts]) => !texts.some(Boolean)).length;
  return { ...result, scrolled: true, jumped: sweep.hasJumped, empty };
}

/**
 * @param {Element} table
 * @param {string[]} names
 * @param {Entry[]} records
 * @param {number} headerRows
 * @param {Query} query
 */
function select(table, names, records, headerRows, { where, columns, offset, limit, refs }) {
  const everyColumn = Object.keys(names).map(Number);
  const undrawnColumns = Math.max(0, countIn(table, 'aria-colcount') - everyColumn.length);
  const decimalMark = decimalMarkOf(attr(closestDeep(table, '[lang]') ?? table, 'lang') ?? '');
  const tests = where.map(({ column, operator, value }) => ({
    indexes: column ? [indexOf(names, column, undrawnColumns)] : everyColumn,
    meets: comparison(operator, value, decimalMark),
  }));
  const shown = columns.length > 0 ? columns.map((column) => indexOf(names, column, undrawnColumns)) : everyColumn;
  const matching = records.filter(({ text }) =>
    tests.every(({ indexes, meets }) => indexes.some((at) => meets(text(at)))),
  );
  return {
    columns: shown.map((at) => names[at]),
    rows: matching.slice(offset, offset + limit).map(({ row, text }, nth) => ({
      ref: row && nth < refs ? refOf(row) : '',
      cells: shown.map(text),
    })),
    total: records.length,
    matched: matching.length,
    undrawn: Math.max(0, countIn(table, 'aria-rowcount') - records.length - headerRows),
    undrawn_columns: undrawnColumns,
  };
}

/**
 * @param {string[]} names
 * @param {string} column A name, the start of one, or a number from 1.
 * @param {number} undrawn
 */
function indexOf(names, column, undrawn) {
  const wanted = collapse(column).toLowerCase();
  const lower = names.map((name) => name.toLowerCase());
  if (lower.includes(wanted)) return lower.indexOf(wanted);
  if (/^[1-9]\d*$/.test(wanted) && names[Number(wanted) - 1] !== undefined) return Number(wanted) - 1;
  const starting = lower.filter((name) => name.startsWith(wanted));
  if (starting.length === 1) return lower.indexOf(starting[0]);
  const listed = Object.values(names).map((name) => quote(name, 40));
  const more = undrawn > 0 ? ` The grid has ${undrawn} more, which it has not drawn; \`all\` scrolls to them.` : '';
  throw new Fault(
    'not_found',
    `no one column is named ${quote(column, 60)}`,
    `The columns are ${listed.join(', ')}.${more}`,
  );
}

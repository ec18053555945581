// The conditions that a table's rows are filtered by.

import { collapse } from '../strings.js';
import { amountIn } from './amounts.js';

/**
 * @param {string} operator One of = != ~ !~ > >= < <=.
 * @param {string} value
 * @param {string} decimalMark
 * @returns {(text: string) => boolean}
 */
export function comparison(operator, value, decimalMark) {
  const wanted = collapse(value).toLowerCase();
  const amount = amountIn(wanted, decimalMark);
  // A code such as 007 is no amount.
  const isPlainNumber = /^-?(0|[1-9][\d.,]*|0[.,]\d+)$/.test(wanted);
  return (cell) => {
    const text = cell.toLowerCase();
    if (operator.endsWith('~')) return text.includes(wanted) === (operator === '~');
    if (operator === '=' || operator === '!=') {
      const isSame =
        text === wanted || (isPlainNumber && !/\p{L}|^0\d/u.test(text) && amountIn(text, decimalMark) === amount);
      return isSame === (operator === '=');
    }
    if (!text) return false;
    const order = Number.isNaN(amount)
      ? text.localeCompare(wanted, 'en', { numeric: true })
      : amountIn(text, decimalMark) - amount;
    return (operator.startsWith('>') ? order > 0 : order < 0) || (operator.endsWith('=') && order === 0);
  };
}

// Amounts, as a page's language writes them.

/** @param {string} language */
export function decimalMarkOf(language) {
  try {
    return (
      new Intl.NumberFormat(language || 'en').formatToParts(1.5).find(({ type }) => type === 'decimal')?.value ?? '.'
    );
  } catch {
    return '.'; // The page's lang is no language.
  }
}

/**
 * @param {string} text
 * @param {string} decimalMark The language's. It decides only what the text leaves open, as 1.200 does.
 * @returns {number} The amount in a text such as "$1,200.50", "1.200,50 €" or "12 kg"; NaN for any other.
 */
export function amountIn(text, decimalMark) {
  const [, sign, inner, written] =
    /^([-−]?)[^\d.,-]{0,4}?([-−]?)([.,]?\d(?:[\d.,]|[\s'’](?=\d{3}(?!\d)))*)\D*$/.exec(text) ?? [];
  if (written === undefined) return Number.NaN;
  const groups = written.replace(/[\s'’]|[.,]$/g, '').split(/([.,])/);
  const marks = groups.filter((_, at) => at % 2 === 1);
  const last = marks.at(-1);
  const mayBeGroup = /^[1-9]\d{0,2}$/.test(groups[0]) && groups.at(-1)?.length === 3;
  const isRepeated = marks.filter((mark) => mark === last).length > 1;
  if (isRepeated && !mayBeGroup) return Number.NaN;
  const isDecimal = last !== undefined && !isRepeated && (marks.length > 1 || !mayBeGroup || last === decimalMark);
  const digits = groups.filter((_, at) => at % 2 === 0);
  const fraction = isDecimal ? digits.pop() : '';
  return Number(`${digits.join('')}.${fraction}`) * (sign || inner ? -1 : 1);
}

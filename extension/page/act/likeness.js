// Whether a field has only reformatted the text that it was given.

/** A mask may add a country's code, a currency or a unit. */
const MAX_ADDED = 4;
const AMOUNT = /^[^\p{N}-]{0,4}(-?)[^\p{N}]{0,2}(\d[\d,.\s'’]*)[^\p{N}]{0,4}$/u;

/** @param {string} text */
function bare(text) {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '');
}

/**
 * @param {string} text
 * @returns {number[]} What it may mean as an amount, with either mark as the decimal one.
 */
function amountsIn(text) {
  const [, sign, digits] = AMOUNT.exec(text.trim()) ?? [];
  if (!digits) return [];
  return ['.', ','].flatMap((mark) => {
    const [whole, fraction = '', more] = digits.trim().split(mark);
    const isGrouped = /^\d+$|^\d{1,3}([,.\s'’]\d{2,3})*[,.\s'’]\d{3}$/.test(whole);
    return isGrouped && more === undefined && !/\D/.test(fraction)
      ? Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}`)
      : [];
  });
}

/** @param {string} text */
function dayOf(text) {
  const numbers = text.match(/\d+/g)?.map(Number) ?? [];
  if (numbers.length === 3) return numbers.sort((a, b) => a - b).join();
  const date = new Date(/\p{L}{3}/u.test(text) && numbers.length === 2 ? text : Number.NaN);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].sort((a, b) => a - b).join();
}

/**
 * A mask drops the separators of a code that has digits. Any other sign means something.
 * @param {string} given
 * @param {string} held
 */
function keepsSigns(given, held) {
  const signsOf = (/** @type {string} */ text) => [...text.normalize('NFKC').replace(/[\p{L}\p{M}\p{N}\s]/gu, '')];
  if (/\d/.test(given) && signsOf(given).every((sign) => '-./()+,:'.includes(sign))) return true;
  let at = 0;
  const kept = signsOf(held);
  return signsOf(given).every((sign) => {
    at = kept.indexOf(sign, at) + 1;
    return at > 0;
  });
}

/**
 * @param {string} given
 * @param {string} held
 */
export function isReformatting(given, held) {
  const [wanted, had] = [bare(given), bare(held)];
  if (!wanted) return !had && (!given.trim() || held.includes(given.trim()));
  const [asked, got] = [amountsIn(given), amountsIn(held)];
  if (!/\p{L}{4}/u.test(given) && asked.some((amount) => got.includes(amount))) return true;
  // The same digits with another sign or decimal mark are another amount.
  if (asked.length > 0 && got.length > 0 && !/\p{L}/u.test(given))
    return (
      /^[\d\s]+$/.test(given) &&
      /^[+\d\s]+$/.test(held) &&
      had.endsWith(wanted.replace(/^0+/, '')) &&
      wanted.length > MAX_ADDED
    );
  if (/\d{4}/.test(given) && !dayOf(given).includes('NaN') && dayOf(given) === dayOf(held)) return true;
  return (
    keepsSigns(given, held) &&
    had.includes(wanted.replace(/^0+(?=\d{6})/, '')) &&
    had.length <= wanted.length + (had === wanted || wanted.length > MAX_ADDED ? MAX_ADDED : 0)
  );
}

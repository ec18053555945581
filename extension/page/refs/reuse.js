// Whether a list has given an item's element to another item, judged from the texts of its items before and now.

/**
 * @typedef {object} Sighting
 * @property {string} before
 * @property {string} now
 * @property {boolean} [rekeyed] What the page marks the item's place or identity with has changed.
 * @property {boolean} [toggled] The agent acted on it, and its text is no more than that control's label.
 * @property {boolean} [isLoneRow] It is a list's only row, and the agent has not acted in it.
 */

/** Relative times tick, and tell no item from another. */
const TIME_WORD =
  /^(just|now|ago|an?|few|in|today|yesterday|(sec|second|min|minute|hour|day|week|month|year)s?|[ap]m)$/;

/** @param {string} text */
function wordsOf(text) {
  return new Set((text.toLowerCase().match(/\p{L}+/gu) ?? []).filter((word) => !TIME_WORD.test(word)));
}

/** @param {string} text Without its clock times and ages. */
function numbersOf(text) {
  const timeless = text.replace(
    /\d+(:\d\d)+|\d+\s*(s|m|h|d|(sec|second|min|minute|hour|day|week|month|year)s?)\b/gi,
    '',
  );
  return new Set(timeless.match(/\d+(?:[.,]\d+)*/g));
}

/**
 * @template T
 * @param {Iterable<T>} values
 */
function tally(values) {
  /** @type {Map<T, number>} */
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/**
 * @param {Sighting[]} seen The items that were seen before, and are still in the list.
 * @param {string[]} present The text of every item now.
 * @param {boolean} isResized The list has grown or shrunk.
 * @returns {boolean[]} For each one seen, whether it is now another item.
 */
export function findReused(seen, present, isResized) {
  const [before, now] = [tally(seen.map((item) => item.before)), tally(present)];
  const usage = tally(seen.flatMap((item) => [...wordsOf(item.before)]));
  const numberUsage = tally(seen.flatMap((item) => [...numbersOf(item.before)]));
  // The share of the words that told an item from the others which it has lost.
  const losses = seen.map((item) => {
    const kept = wordsOf(item.now);
    const telling = [...wordsOf(item.before)].filter((word) => usage.get(word) === 1);
    if (telling.length > 0) return telling.filter((word) => !kept.has(word)).length / telling.length;
    // Where only numbers tell items apart, one that stays is its name, and the others may tick.
    const [numbers, left] = [
      [...numbersOf(item.before)].filter((each) => numberUsage.get(each) === 1),
      numbersOf(item.now),
    ];
    return Number(numbers.length > 0 && !numbers.some((each) => left.has(each)));
  });
  const changed = losses.filter((loss) => loss >= 0.5).length;
  // Toggling one label may toggle its neighbour's back.
  const isToggle = !isResized && seen.some((item) => item.toggled && item.before !== item.now) && changed <= 2;
  return seen.map((item, at) => {
    if (item.before === item.now || isToggle) return false;
    const tookOver = before.get(item.now) === 1 && now.get(item.now) === 1;
    if (item.toggled && !(tookOver && isResized) && (changed < 2 || !isResized)) return false;
    const movedOn = before.get(item.before) === 1 && now.get(item.before) === 1;
    const isReplaced = changed > 1 && changed * 2 > seen.length;
    const isStranger = losses[at] > (item.isLoneRow ? 0 : 0.5) && (isResized || present.length === 1);
    return Boolean(item.rekeyed) || tookOver || movedOn || isStranger || (isReplaced && losses[at] >= 0.5);
  });
}

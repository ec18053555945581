// An outline names thousands of elements in one go, during which the page cannot change.

/**
 * @template {Node} Key
 * @template Value
 * @param {(key: Key) => Value} compute Something that looks at a whole tree.
 * @returns {(key: Key) => Value} The same, remembered until the running script ends.
 */
export function forTheMoment(compute) {
  /** @type {Map<Key, Value>} */
  const known = new Map();
  return (key) => {
    if (known.size === 0) queueMicrotask(() => known.clear());
    if (!known.has(key)) known.set(key, compute(key));
    return /** @type {Value} */ (known.get(key));
  };
}

// The origin's local and session storage.

import { Fault } from './fault.js';

/** @typedef {'local' | 'session'} Area */
/** @typedef {{area: Area, key: string, value: string | null}} Entry A null value stands for no entry. */

/** @type {Area[]} */
const AREAS = ['local', 'session'];
// A key such as "getItem" must not hide the method.
const { getItem, setItem, removeItem, key: keyAt } = Storage.prototype;

/** @param {Area} area */
function storageOf(area) {
  try {
    return area === 'local' ? localStorage : sessionStorage;
  } catch {
    throw new Fault('unsupported', 'this page may not use storage', 'It is sandboxed, or the browser blocks its data.');
  }
}

/**
 * @param {Area} area
 * @param {string} key
 */
export function read(area, key) {
  return getItem.call(storageOf(area), key);
}

/** @returns {{area: Area, key: string, length: number}[]} */
export function keys() {
  return AREAS.flatMap((area) => {
    const storage = storageOf(area);
    const names = Array.from({ length: storage.length }, (_, index) => keyAt.call(storage, index) ?? '');
    return names.sort().map((key) => ({ area, key, length: read(area, key)?.length ?? 0 }));
  });
}

/** @returns {Entry[]} */
export function entries() {
  return current(keys());
}

/**
 * @param {{area: Area, key: string}[]} wanted
 * @returns {Entry[]}
 */
export function current(wanted) {
  return wanted.map(({ area, key }) => ({ area, key, value: read(area, key) }));
}

/** @param {Entry} entry */
function put({ area, key, value }) {
  if (value === null) removeItem.call(storageOf(area), key);
  else setItem.call(storageOf(area), key, value);
}

/**
 * Makes every change or none.
 * @param {Entry[]} changes
 * @returns {Entry[]} What each replaced.
 */
export function write(changes) {
  /** @type {Entry[]} */
  const replaced = [];
  try {
    for (const change of changes) {
      replaced.push({ ...change, value: read(change.area, change.key) });
      put(change);
    }
  } catch (error) {
    replaced.reverse().forEach(put);
    if (error instanceof Fault) throw error;
    throw new Fault('too_large', "the origin's storage is full", 'Remove some keys with `storage clear`.');
  }
  return replaced;
}

/**
 * Puts back each entry that is still as it was written.
 * @param {{area: Area, key: string, before: string | null, after: (string | null)[]}[]} journal
 */
export function putBack(journal) {
  const untouched = journal.filter(({ area, key, after }) => after.includes(read(area, key)));
  // Removing first makes the room that the former values had.
  for (const { area, key } of untouched) put({ area, key, value: null });
  for (const { area, key, before } of untouched) put({ area, key, value: before });
}

// A mouse press in a tab that is showing gives its window the keyboard, even from another program. So while the
// person is elsewhere, another tab goes in front for the moment of an agent's press.

import { isThrowaway } from './access.js';
import { hasKeyboard, isShowing } from './front.js';

/** Long enough for a click's release, and for the next click of a form. */
const LINGER_MS = 200;

/** @typedef {{raised: Promise<number | undefined>, timer?: ReturnType<typeof setTimeout>}} Cover */

/**
 * By the tab that each covers.
 * @type {Map<number, Cover>}
 */
const covers = new Map();
/** @type {Set<number>} */
const coverTabs = new Set();
/** A new cover waits for the last one to go. */
let lowering = Promise.resolve();
let lowerings = 0;

/** @param {number} tab */
export function isCover(tab) {
  return coverTabs.has(tab);
}

/** @param {number} tab */
async function raise(tab) {
  await lowering;
  const { active, windowId } = await chrome.tabs.get(tab);
  if (!active || hasKeyboard(tab)) return undefined;
  // A popup window holds no second tab.
  const { type } = await chrome.windows.get(windowId);
  if (type !== 'normal') return undefined;
  // A tab that is created in front takes the keyboard too.
  const { id = -1 } = await chrome.tabs.create({ windowId, url: 'ui/cover.html', active: false });
  coverTabs.add(id);
  await chrome.tabs.update(id, { active: true });
  return id;
}

/**
 * @param {number} tab
 * @param {Cover} cover
 */
async function lower(tab, { raised }) {
  const id = await raised;
  if (id === undefined) return;
  // The person may have chosen another tab meanwhile, and the covered one may have closed.
  if ((await chrome.tabs.get(id)).active) await chrome.tabs.update(tab, { active: true }).catch(() => {});
  await chrome.tabs.remove(id).finally(() => coverTabs.delete(id));
}

/**
 * Call it before each input to a tab.
 * @param {number} tab
 * @param {string} type The input's.
 * @param {Promise<unknown> | undefined} after Resolves once it is known where the keyboard is.
 * @returns {Promise<unknown> | undefined} What the input must wait for, if anything.
 */
export function coverPress(tab, type, after) {
  const isPress = type === 'mousePressed' || type === 'touchStart';
  const mayNeedOne = isPress && !isThrowaway() && (isShowing(tab) || lowerings > 0);
  const raising = () =>
    Promise.resolve(after)
      .then(() => raise(tab))
      .catch(() => undefined);
  const cover = covers.get(tab) ?? (mayNeedOne ? { raised: raising() } : undefined);
  if (!cover) return undefined;
  covers.set(tab, cover);
  const end = () => {
    covers.delete(tab);
    lowerings++;
    lowering = lowering
      .then(() => lower(tab, cover))
      .catch(() => {})
      .finally(() => lowerings--);
  };
  clearTimeout(cover.timer);
  return cover.raised.then(() => {
    clearTimeout(cover.timer);
    cover.timer = setTimeout(end, LINGER_MS);
  });
}

// Where the person's keyboard is: which window has it, and which tab is in front in each.

const NO_WINDOW = -1;

/** @type {Map<number, {now: number, before?: number}>} */
const activeTabs = new Map();
/** @type {Set<() => void>} */
const listeners = new Set();
let focused = NO_WINDOW;

/** @returns {number | undefined} Nothing while another program has the keyboard. */
export function focusedWindow() {
  return focused === NO_WINDOW ? undefined : focused;
}

/** @param {number} tab */
export function hasKeyboard(tab) {
  return activeTabs.get(focused)?.now === tab;
}

/**
 * @param {number} windowId
 * @returns {number | undefined} The tab that was in front before the present one.
 */
export function formerTab(windowId) {
  return activeTabs.get(windowId)?.before;
}

/** @param {() => void} listener */
export function onFrontChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function changed() {
  for (const listener of listeners) listener();
}

export function watchFront() {
  let hasMoved = false;
  chrome.windows.getAll({ populate: true }).then((windows) => {
    for (const { id = NO_WINDOW, tabs = [], focused: isFocused } of windows) {
      if (!activeTabs.has(id)) activeTabs.set(id, { now: tabs.find(({ active }) => active)?.id ?? -1 });
      if (isFocused && !hasMoved) focused = id;
    }
    changed();
  });
  chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
    activeTabs.set(windowId, { now: tabId, before: activeTabs.get(windowId)?.now });
    changed();
  });
  chrome.windows.onFocusChanged.addListener((windowId) => {
    [focused, hasMoved] = [windowId, true];
    changed();
  });
  chrome.windows.onRemoved.addListener((windowId) => activeTabs.delete(windowId));
}

/** @param {number} tab */
export async function showTab(tab) {
  const shown = await chrome.tabs.update(tab, { active: true });
  if (shown) await chrome.windows.update(shown.windowId, { focused: true });
}

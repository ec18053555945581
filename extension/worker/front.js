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

/** @param {number} tab */
export function isShowing(tab) {
  return [...activeTabs.values()].some(({ now }) => now === tab);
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

/** On Linux, Chrome's events miss some moves to another program, and report some that did not happen. */
export async function refreshFront() {
  const { id = NO_WINDOW } = (await chrome.windows.getAll()).find((each) => each.focused) ?? {};
  if (id === focused) return;
  focused = id;
  changed();
}

export function watchFront() {
  chrome.tabs.query({ active: true }).then((tabs) => {
    for (const { windowId, id = -1 } of tabs) if (!activeTabs.has(windowId)) activeTabs.set(windowId, { now: id });
    refreshFront();
  });
  chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
    activeTabs.set(windowId, { now: tabId, before: activeTabs.get(windowId)?.now });
    changed();
  });
  chrome.windows.onFocusChanged.addListener((windowId) => {
    focused = windowId;
    changed();
    if (windowId === NO_WINDOW) refreshFront();
  });
  chrome.windows.onRemoved.addListener((windowId) => activeTabs.delete(windowId));
}

/** @param {number} tab */
export async function showTab(tab) {
  const shown = await chrome.tabs.update(tab, { active: true });
  if (!shown) return;
  const { state } = await chrome.windows.get(shown.windowId);
  await chrome.windows.update(
    shown.windowId,
    state === 'minimized' ? { state: 'normal', focused: true } : { focused: true },
  );
}

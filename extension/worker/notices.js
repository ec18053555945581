// The desktop's notifications, and the approval window that a click on one opens. Nothing here opens by itself,
// so nothing takes the keyboard.

import { setPaused } from './access.js';
import { showTab } from './front.js';
import { readForRun, writeForRun } from './store.js';

export const APPROVAL_PAGE = 'ui/approve.html';
const [PROMPT, PAUSE] = ['prompt', 'pause'];
/** Some desktops hide a notification after a few seconds whatever it asks for, and do not say so. */
const REMINDER_MS = 60_000;
const WINDOW = { width: 440, height: 560 };
const WINDOW_MARGIN = 24;

/** @typedef {{key: string, text: string, tab?: number}} Prompt `tab` is where the person has something to do. */

/** @type {Prompt[]} */
let prompts = [];
let isBarPause = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let reminder;
/** @type {Promise<number | undefined> | undefined} */
let opened;
let showing = Promise.resolve();

/** The tab of the approval window, which this worker made and no agent was ever lent. */
export function approvalTab() {
  opened ??= readForRun('approval tab');
  return opened;
}

/**
 * Replacing one in place would not bring it back onto the screen.
 * @param {string} id
 * @param {{title: string, message: string, buttons?: {title: string}[]}} [content] Without it, it only goes.
 */
function notify(id, content) {
  const iconUrl = chrome.runtime.getURL('ui/icons/128.png');
  const show = async () => {
    await chrome.notifications.clear(id);
    if (!content) return;
    await chrome.notifications.create(id, {
      type: 'basic',
      iconUrl,
      requireInteraction: true,
      priority: 2,
      ...content,
    });
  };
  showing = showing.then(show, show);
}

/** @param {Prompt} [about] */
function remind(about = prompts[0]) {
  clearTimeout(reminder);
  if (!about) return notify(PROMPT);
  // A title gets one short line, which would cut a host.
  const others = prompts.length - 1;
  notify(PROMPT, { title: `Click to answer${others ? ` this and ${others} more` : ''}`, message: about.text });
  reminder = setTimeout(remind, REMINDER_MS);
}

/**
 * @param {Prompt[]} waiting
 * @param {boolean} pausedByBar
 */
export function showNotices(waiting, pausedByBar) {
  const fresh = waiting.find(({ key }) => !prompts.some((old) => old.key === key));
  const hasShrunk = waiting.length < prompts.length;
  prompts = waiting;
  if (fresh || hasShrunk) remind(fresh);
  if (pausedByBar === isBarPause) return;
  isBarPause = pausedByBar;
  const message = 'You closed Chrome’s debugging bar, which stops every agent.';
  notify(PAUSE, pausedByBar ? { title: 'Agents are paused', message, buttons: [{ title: 'Resume' }] } : undefined);
}

/** @param {number | undefined} former */
async function openWindow(former) {
  const known = former === undefined ? undefined : await chrome.tabs.get(former).catch(() => undefined);
  if (known) {
    await chrome.windows.update(known.windowId, { focused: true });
    return former;
  }
  const beside = await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => undefined);
  const { left = 0, top = 0, width = 0 } = beside ?? {};
  const place = { left: left + Math.max(width - WINDOW.width - WINDOW_MARGIN, 0), top: top + 4 * WINDOW_MARGIN };
  const options = { url: APPROVAL_PAGE, type: /** @type {const} */ ('popup'), focused: true, ...WINDOW };
  // Chrome refuses a place that is mostly off the screen.
  const made = await chrome.windows.create({ ...options, ...place }).catch(() => chrome.windows.create(options));
  // A size on Chrome's command line overrides that of a new window.
  if (made?.id !== undefined && made.width !== WINDOW.width) {
    await chrome.windows.update(made.id, { ...WINDOW, ...place }).catch(() => {});
  }
  const tab = made?.tabs?.[0]?.id;
  await writeForRun('approval tab', tab);
  return tab;
}

/** Only something that the person did may call it. */
export function openApproval() {
  opened = approvalTab().then(openWindow, () => openWindow(undefined));
  return opened;
}

/** @param {Promise<unknown>} loaded */
export function watchNotices(loaded) {
  chrome.notifications.onClicked.addListener(async () => {
    await loaded;
    const tab = prompts.find((prompt) => prompt.tab !== undefined)?.tab;
    if (tab !== undefined) await showTab(tab).catch(() => {});
    await openApproval();
  });
  chrome.notifications.onButtonClicked.addListener(async (id) => {
    await loaded;
    if (id === PAUSE) await setPaused(false);
  });
}

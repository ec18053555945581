// The icon's badge and title.

/** How long after an agent's last command the badge still says that one is at work. */
const WORKING_MS = 3000;

/** @typedef {{paused: boolean, trouble: boolean, prompts: {text: string}[]}} Attention */

/** @type {Attention} */
let attention = { paused: false, trouble: false, prompts: [] };
let lastCommand = 0;
let isWorking = false;
let lentTo = '';
let drawn = '';

function look() {
  const { paused, trouble, prompts } = attention;
  if (paused) return { text: 'II', color: '#64748b', title: 'agents are paused' };
  if (prompts.length) return { text: String(prompts.length), color: '#c2410c', title: prompts[0].text };
  if (trouble) return { text: '!', color: '#b91c1c', title: 'needs your attention' };
  if (lentTo) return { text: 'TAB', color: '#0f766e', title: `${lentTo} can use this tab` };
  if (isWorking) return { text: 'ON', color: '#0f766e', title: 'an agent is at work' };
  return { text: '', color: '#0f766e', title: '' };
}

function draw() {
  const { text, color, title } = look();
  if (drawn === `${text} ${title}`) return;
  drawn = `${text} ${title}`;
  chrome.action.setBadgeText({ text });
  chrome.action.setBadgeBackgroundColor({ color });
  chrome.action.setBadgeTextColor({ color: '#ffffff' });
  chrome.action.setTitle({ title: title ? `tabwire: ${title}` : 'tabwire' });
}

/** @param {Attention} next */
export function showAttention(next) {
  attention = next;
  draw();
}

/** @param {string} ownerName Of the tab in front, or empty. */
export function markLent(ownerName) {
  lentTo = ownerName;
  draw();
}

/** It runs for every command, so it does next to nothing. */
export function noteWork() {
  lastCommand = Date.now();
  if (!isWorking) watchWork();
}

function watchWork() {
  isWorking = Date.now() - lastCommand < WORKING_MS;
  if (isWorking) setTimeout(watchWork, WORKING_MS);
  draw();
}

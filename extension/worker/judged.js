// Which tabs have every request to localhost paused for the broker to judge. Only in those may Chrome's rules let one through.

import { mendFence } from './fence.js';

/**
 * @typedef {object} Pausing
 * @property {boolean} isOn The page's own requests are paused.
 * @property {Set<string>} loose The sessions of frames in other processes whose requests are not yet.
 */

/** @type {Map<number, Pausing>} */
const tabs = new Map();

/** @param {number} tab */
export function isJudged(tab) {
  const pausing = tabs.get(tab);
  return pausing?.isOn === true && pausing.loose.size === 0;
}

/**
 * @param {number} tab
 * @param {(pausing: Pausing) => unknown} edit
 */
function change(tab, edit) {
  const [pausing, before] = [tabs.get(tab), isJudged(tab)];
  if (pausing) edit(pausing);
  return isJudged(tab) === before ? undefined : mendFence();
}

/** @param {number} tab Has just been attached. */
export function watchPausing(tab) {
  tabs.set(tab, { isOn: false, loose: new Set() });
}

/**
 * Resolves once Chrome's rules hold the tab by themselves again.
 * @param {number} tab
 */
export function endPausing(tab) {
  return change(tab, () => tabs.delete(tab));
}

/**
 * A frame that already runs is loose until its own Fetch.enable. A worker's requests pass through its frame's.
 * @param {number} tab
 * @param {string} method
 * @param {any} params
 */
export function noteSession(tab, method, params) {
  if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'iframe') {
    change(tab, ({ isOn, loose }) => (isOn && params.waitingForDebugger) || loose.add(params.sessionId));
  } else if (method === 'Target.detachedFromTarget') {
    change(tab, ({ loose }) => loose.delete(params.sessionId));
  }
}

/**
 * Sends Fetch.enable or Fetch.disable, and keeps Chrome's rules in step with it.
 * @param {number} tab
 * @param {string | undefined} session
 * @param {string} method
 * @param {any} params
 */
export async function setPausing(tab, session, method, { judgesLocalhost, ...params }) {
  /** @param {boolean} isOn */
  const set = (isOn) =>
    change(tab, (pausing) => {
      if (!session) pausing.isOn = isOn;
      else if (isOn) pausing.loose.delete(session);
      else pausing.loose.add(session);
    });
  if (!judgesLocalhost) set(false);
  const pausing = tabs.get(tab);
  const result = await chrome.debugger.sendCommand({ tabId: tab, sessionId: session }, method, params);
  if (judgesLocalhost && tabs.get(tab) === pausing) await set(true);
  return result;
}

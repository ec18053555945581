// Answers the proven broker's messages, and makes each of the person's decisions take effect.

import { isPaused, isThrowaway, setThrowaway } from './access.js';
import { endApprovals, endOrphanedApprovals } from './approvals.js';
import { noteWork } from './badge.js';
import { onChange } from './changes.js';
import { commands } from './commands.js';
import { MAX_MESSAGE_LENGTH, send, sendPiece } from './connection.js';
import { coverPress } from './cover.js';
import { detachAll } from './debugger.js';
import { flushEvents } from './events.js';
import { fenceStands, mendFence } from './fence.js';
import { noteGesture } from './gestures.js';
import { checkDebuggerCommand, checkTab } from './guard.js';
import { endHandoffs, endOrphanedHandoffs } from './handoffs.js';
import { openHiddenPage } from './hidden-page.js';
import { setPausing } from './judged.js';
import { allLeases } from './leases.js';
import { accessState, forgetBroker, tellBroker } from './mirror.js';
import { endOpenings } from './openings.js';
import { describeProfile } from './profile.js';
import { Refusal } from './refusal.js';
import { settleLoans } from './sharing.js';
import { dropOrphanedUserscripts } from './userscripts.js';

/** @typedef {{id?: number, method: string, owner: string, tab: number, session?: string, params?: any, limit?: number, binary?: boolean}} Message */

let profile = {};

onChange(() => {
  dropOrphanedUserscripts();
  // The broker hears of the cause first, so that it can give running calls the true reason.
  tellBroker();
  settleLoans();
  endOrphanedHandoffs();
  endOrphanedApprovals();
  if (isPaused()) detachAll();
  mendFence();
});

/** @param {unknown} error */
export function reportError(error) {
  send({ method: 'extension.error', params: String(/** @type {Error} */ (error)?.stack ?? error) });
}

/**
 * What a tab's commands wait for, all of them, so that they keep their order.
 * @type {Map<number, Promise<unknown>>}
 */
const holds = new Map();

/** @param {Message} message */
async function run({ method, owner, tab, session, params = {} }) {
  if (Object.hasOwn(commands, method)) return commands[method]({ owner, tab, params });
  checkDebuggerCommand(owner, tab, method, params, session);
  const gesture = noteGesture(checkTab(owner, tab), method, params);
  const cover = method.startsWith('Input.') ? coverPress(tab, params.type, gesture ?? holds.get(tab)) : undefined;
  // The broker hears of a new grant before Chrome's rules have it.
  const fence = /^Page\.(navigate|reload)/.test(method) ? fenceStands().catch(() => {}) : undefined;
  const hold = gesture || cover || fence ? Promise.all([holds.get(tab), gesture, cover, fence]) : holds.get(tab);
  if (hold) {
    holds.set(tab, hold);
    await hold.finally(() => holds.get(tab) === hold && holds.delete(tab));
    checkDebuggerCommand(owner, tab, method, params, session);
  }
  noteWork();
  // Chrome's default says that the person typed the address, which take-back.js goes by.
  if (method === 'Page.navigate' && !isThrowaway()) params.transitionType = 'link';
  if (method === 'Fetch.enable' || method === 'Fetch.disable') return setPausing(tab, session, method, params);
  return chrome.debugger.sendCommand({ tabId: tab, sessionId: session }, method, params);
}

/**
 * Chrome passes on a protocol error as JSON inside the message.
 * @param {any} error
 */
function describeError(error) {
  if (error instanceof Refusal) return { code: error.code, message: error.message, hint: error.hint };
  // Chrome stays attached, refuses every command, and gives no code.
  if (/URL of different extension/.test(error?.message)) {
    return { code: 'foreign_frame', message: 'another extension has put a frame into this page' };
  }
  try {
    const { code, message, data } = JSON.parse(error.message);
    return { cdp_code: code, message: data ? `${message}: ${data}` : message };
  } catch {
    return { message: String(error?.message ?? error) };
  }
}

/** @type {import('./connection.js').Peer} */
export const relay = {
  async prepare(pairing) {
    setThrowaway(pairing.throwaway === true);
    profile = await describeProfile();
    openHiddenPage().catch(reportError);
  },
  introduce: () => ({ profile, access: accessState(), leases: allLeases() }),
  async receive(/** @type {Message} */ message) {
    const { id, tab, limit = MAX_MESSAGE_LENGTH } = message;
    let reply;
    try {
      const result = await run(message);
      if (message.binary) flushEvents(tab);
      if (id && message.binary && sendPiece(id, /** @type {any} */ (result))) return;
      reply = JSON.stringify({ id, result });
      if (reply.length > Math.min(limit, MAX_MESSAGE_LENGTH))
        throw new Refusal('too_large', "the browser's reply is too long to pass on");
    } catch (error) {
      reply = JSON.stringify({ id, error: describeError(error) });
    }
    flushEvents(tab, ...(id ? [reply] : []));
  },
  async disconnected() {
    forgetBroker();
    endHandoffs(() => true);
    endOpenings(() => true);
    endApprovals(() => true);
    await detachAll();
  },
};

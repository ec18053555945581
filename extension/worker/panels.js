// Serves the popup and the side panel: it sends them the state, and takes the person's decisions.

import {
  allGrants,
  allRequests,
  deny,
  grantOf,
  isPaused,
  isPausedByBar,
  isThrowaway,
  MAX_GRANTED_SITES,
  revoke,
  setPaused,
} from './access.js';
import { allApprovals, answerApproval } from './approvals.js';
import { showAttention } from './badge.js';
import { brokerState, ownerOf } from './broker-state.js';
import { announce, onChange } from './changes.js';
import { connectionState, reconnect } from './connection.js';
import { allHandoffs, answerHandoff } from './handoffs.js';
import { allLeases } from './leases.js';
import { APPROVAL_PAGE, approvalTab, showNotices } from './notices.js';
import { allOpeners, allOpenings, answerOpening, setOpener } from './openings.js';
import { pairByCode } from './pair-code.js';
import { answerLoosening, confirmedPolicy, pendingLoosening } from './policy.js';
import { profileName, rename } from './profile.js';
import { Refusal } from './refusal.js';
import { shareCandidates } from './share-controls.js';
import { grant, shareTab, unshareWindow } from './sharing.js';
import { parsePattern } from './sites.js';
import { takeBack } from './take-back.js';
import { allUserscripts, answerUserscript } from './userscripts.js';
import { WELCOME_PAGE } from './welcome.js';
import { waitingPrompts } from './wording.js';

const PAGES = ['ui/popup.html', 'ui/panel.html'];

/** @typedef {{time: string, owner: string, op: string, did?: string, origin: string, outcome: string}} ActivityEntry */
/** @typedef {ReturnType<typeof panelState>} PanelState */

/** @type {Set<chrome.runtime.Port>} */
const panels = new Set();
/**
 * Welcome pages. They are in tabs, so they hear only of the connection, and are not listened to.
 * @type {Set<chrome.runtime.Port>}
 */
const onlookers = new Set();
/** @type {ActivityEntry[]} */
let activity = [];

/**
 * @param {chrome.runtime.MessageSender | undefined} sender
 * @param {string} page
 */
function isPage(sender, page) {
  return sender?.id === chrome.runtime.id && sender.url === chrome.runtime.getURL(page);
}

/**
 * The same page opened in a tab could be clicked through the debugger, and its clicks would look
 * trusted. Only `sender.tab` tells the two apart, and the one tab that counts is the approval window's.
 * @param {chrome.runtime.MessageSender | undefined} sender
 */
async function isRealPanel(sender) {
  if (!sender?.tab) return PAGES.some((page) => isPage(sender, page));
  return isPage(sender, APPROVAL_PAGE) && sender.frameId === 0 && sender.tab.id === (await approvalTab());
}

export function isWatched() {
  return panels.size > 0;
}

function panelState() {
  const requests = new Map(allRequests());
  const ids = new Set([...brokerState().owners.map(({ id }) => id), ...allGrants().map(([id]) => id)]);
  return {
    connection: connectionState(),
    name: profileName(),
    paused: isPaused(),
    pausedByBar: isPausedByBar(),
    shareWith: shareCandidates(),
    throwaway: isThrowaway(),
    owners: [...ids].map((id) => ({
      ...ownerOf(id),
      name: ownerOf(id).name || (grantOf(id)?.name ?? ''),
      grant: grantOf(id),
      request: requests.get(id),
      userscripts: allUserscripts().filter((script) => script.owner === id),
      opensPages: allOpeners().includes(id),
      openings: allOpenings().filter(({ owner, state }) => owner === id && state === 'pending'),
      approvals: allApprovals().filter(({ owner, state }) => owner === id && state === 'pending'),
      leases: allLeases().filter((lease) => lease.owner === id),
    })),
    handoffs: allHandoffs().filter(({ state }) => state === 'pending'),
    policy: confirmedPolicy(),
    policyError: brokerState().policyError,
    loosening: pendingLoosening(),
    activity,
  };
}

function publish() {
  const state = panelState();
  for (const panel of panels) panel.postMessage({ state });
  for (const page of onlookers) page.postMessage({ state: { connection: state.connection, name: state.name } });
  const prompts = waitingPrompts(state);
  const trouble = !['connected', 'searching'].includes(state.connection) || state.policyError !== '';
  showAttention({ paused: state.paused, trouble, prompts });
  showNotices(prompts, state.pausedByBar);
}

/** @param {ActivityEntry[]} latest */
export function showActivity(latest) {
  activity = latest;
  publish();
}

/** @param {string[]} typed */
function readSites(typed) {
  const sites = typed.map((text) => {
    const site = parsePattern(text);
    if (!site)
      throw new Refusal('invalid_params', `“${text}” is not a site. Write it as example.com or localhost:8080.`);
    return site;
  });
  if (sites.length > MAX_GRANTED_SITES) throw new Refusal('too_large', `List at most ${MAX_GRANTED_SITES} sites.`);
  return [...new Set(sites)];
}

/**
 * Each decision carries what the person saw, so that a prompt which grew meanwhile gains nothing.
 * @type {Record<string, (decision: any) => unknown>}
 */
const decisions = {
  allow: ({ owner, terms, loan }) => grant(owner, { ...terms, sites: readSites(terms.sites) }, loan),
  share: ({ owner, tab, url }) => shareTab(owner, { tab, url }),
  approval: ({ id, allow }) => answerApproval(id, allow === true),
  deny: ({ owner }) => deny(owner),
  revoke: ({ owner }) => Promise.all([revoke(owner), setOpener(owner, false)]),
  opening: ({ id, allow, always }) => answerOpening(id, allow === true, always === true),
  ask_before_opening: ({ owner }) => setOpener(owner, false),
  pause: ({ paused }) => setPaused(paused === true),
  take_back: ({ tab }) => takeBack(tab),
  unshare_window: ({ window }) => unshareWindow(window),
  answer: ({ id, done, text }) => answerHandoff(id, done === true, text ?? ''),
  userscript: ({ owner, id, keep }) => answerUserscript(owner, id, keep === true),
  loosen: ({ serial, accept }) => answerLoosening(serial, accept === true),
  rename: ({ name }) => rename(name).then(reconnect),
  pair: ({ code }) => pairByCode(code),
};

/** @param {Promise<unknown>} loaded */
export function servePanels(loaded) {
  onChange(publish);
  chrome.runtime.onConnect.addListener(async (panel) => {
    let isOpen = true;
    panel.onDisconnect.addListener(() => {
      isOpen = false;
      onlookers.delete(panel);
      if (panels.delete(panel)) loaded.then(announce);
    });
    if (isPage(panel.sender, WELCOME_PAGE)) {
      onlookers.add(panel);
      return loaded.then(publish);
    }
    if (!(await isRealPanel(panel.sender)) || !isOpen) return panel.disconnect();
    panels.add(panel);
    panel.onMessage.addListener(async (decision) => {
      let problem;
      try {
        await loaded;
        await decisions[decision.action](decision);
      } catch (error) {
        problem = /** @type {Error} */ (error).message;
      }
      if (panels.has(panel)) panel.postMessage({ answered: decision.number, problem });
    });
    loaded.then(announce);
  });
}

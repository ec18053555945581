// Serves the popup and the side panel: it sends them the state, and takes the person's decisions.

import {
  allGrants,
  allRequests,
  deny,
  grantOf,
  isPaused,
  isThrowaway,
  MAX_GRANTED_SITES,
  revoke,
  setPaused,
} from './access.js';
import { showAttention } from './badge.js';
import { brokerState, ownerOf } from './broker-state.js';
import { announce, onChange } from './changes.js';
import { connectionState, reconnect } from './connection.js';
import { allHandoffs, answerHandoff } from './handoffs.js';
import { allLeases, leaseOf } from './leases.js';
import { allOpeners, allOpenings, answerOpening, setOpener } from './openings.js';
import { pairByCode } from './pair-code.js';
import { answerLoosening, confirmedPolicy, pendingLoosening } from './policy.js';
import { profileName, rename } from './profile.js';
import { Refusal } from './refusal.js';
import { grant, unshareWindow } from './sharing.js';
import { parsePattern } from './sites.js';
import { giveBack } from './tabs.js';
import { allUserscripts, answerUserscript } from './userscripts.js';

const PAGES = ['ui/popup.html', 'ui/panel.html'];

/** @typedef {{time: string, owner: string, op: string, origin: string, outcome: string}} ActivityEntry */
/** @typedef {ReturnType<typeof panelState>} PanelState */

/** @type {Set<chrome.runtime.Port>} */
const panels = new Set();
/** @type {ActivityEntry[]} */
let activity = [];

/**
 * The same page opened in a tab could be clicked through the debugger, and its clicks would look
 * trusted. Only `sender.tab` tells the two apart.
 * @param {chrome.runtime.MessageSender | undefined} sender
 */
function isRealPanel(sender) {
  return (
    sender?.id === chrome.runtime.id && !sender.tab && PAGES.some((page) => sender.url === chrome.runtime.getURL(page))
  );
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
    throwaway: isThrowaway(),
    owners: [...ids].map((id) => ({
      ...ownerOf(id),
      name: ownerOf(id).name || (grantOf(id)?.name ?? ''),
      grant: grantOf(id),
      request: requests.get(id),
      userscripts: allUserscripts().filter((script) => script.owner === id),
      opensPages: allOpeners().includes(id),
      openings: allOpenings().filter(({ owner, state }) => owner === id && state === 'pending'),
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
  const prompts = [
    ...state.owners.flatMap(({ id, name, request }) =>
      request ? [{ key: id, text: `${name} asks to use this browser` }] : [],
    ),
    ...state.owners.flatMap(({ name, openings }) =>
      openings.map(({ id, url }) => ({ key: id, text: `${name} asks to open ${new URL(url).host}` })),
    ),
    ...state.handoffs.map(({ id, name }) => ({ key: id, text: `${name} asks for your help` })),
    ...state.owners.flatMap(({ name, userscripts }) =>
      userscripts.filter(({ kept }) => !kept).map(({ id }) => ({ key: id, text: `${name} asks to keep a script` })),
    ),
    ...(state.loosening ? [{ key: 'policy', text: 'A looser site policy waits for you' }] : []),
  ];
  const trouble = !['connected', 'searching'].includes(state.connection) || state.policyError !== '';
  showAttention({ paused: state.paused, trouble, prompts }, isWatched());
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
  deny: ({ owner }) => deny(owner),
  revoke: ({ owner }) => Promise.all([revoke(owner), setOpener(owner, false)]),
  opening: ({ id, allow, always }) => answerOpening(id, allow === true, always === true),
  ask_before_opening: ({ owner }) => setOpener(owner, false),
  pause: ({ paused }) => setPaused(paused === true),
  take_back: ({ tab }) => {
    const lease = leaseOf(tab);
    return lease && giveBack(lease);
  },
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
  chrome.runtime.onConnect.addListener((panel) => {
    if (!isRealPanel(panel.sender)) return panel.disconnect();
    panels.add(panel);
    panel.onDisconnect.addListener(() => {
      panels.delete(panel);
      loaded.then(announce);
    });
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

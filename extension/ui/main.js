// The popup and the side panel, which are the same page at two sizes, and the approval window, which has only the prompts.

import { patternFor } from '../worker/sites.js';
import { agentList } from './agents.js';
import { button, el, reconcile } from './dom.js';
import { grantForm } from './grant.js';
import { activityList, ownerCard, policyList } from './owners.js';
import { approvalPrompt, connectionCard, handoffPrompt, openingPrompt, policyPrompt } from './prompts.js';
import { grantToAddTo, morePrompt } from './request.js';
import { thisTabCard } from './this-tab.js';
import { userscriptPrompt } from './userscripts.js';
import { decide, form, watchWorker } from './worker-link.js';

const POPUP_ENTRIES = 6;
/** The approval window waits this long for a batch's next step before it closes. */
const LINGER_MS = 1000;
const isPopup = document.documentElement.classList.contains('popup');
const isApproval = document.documentElement.classList.contains('approve');
/** The window whose front tab is "this tab". */
let windowId = -1;
/** Whether the approval window has had anything to ask, and so is done when that is gone. */
let hasAsked = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let closing;

/** @typedef {import('../worker/panels.js').PanelState} State */
/** @typedef {import('./dom.js').Part} Part */

/** @type {State | undefined} */
let state;
/** @type {chrome.tabs.Tab[]} */
let tabs = [];
/** The owner whose grant the person is changing. */
let editing = '';
/** A control that is redrawn under the pressed mouse loses its click, and a page can change its title at any rate. */
let isPressed = false;

const status = el('p', { className: 'detail', role: 'status' });
const pause = button('Pause', '', (event) => decide(event, { action: 'pause', paused: !state?.paused }));
const sidePanel = button(
  '',
  'quiet side',
  () => chrome.sidePanel.open({ windowId }).then(close),
  'Open the side panel',
);
sidePanel.title = 'Open the side panel';
const main = el('main', '');
document.body.append(
  el(
    'header',
    'top row',
    el('img', { src: 'icons/icon.svg', alt: '' }),
    el('div', 'grow', el('h1', '', 'tabwire'), status),
    isPopup && !!chrome.sidePanel && sidePanel,
    pause,
  ),
  main,
);

/** @param {string} owner */
function edit(owner) {
  editing = owner;
  draw();
}

/**
 * @param {string} key
 * @param {unknown} data
 * @param {Part['build']} build
 * @returns {Part}
 */
function part(key, data, build) {
  return { key, data, build };
}

/** @param {string} text */
function section(text) {
  return part(text, '', () => el('h2', '', text));
}

/** @param {State} now */
function promptParts({ owners, handoffs, loosening }) {
  return [
    ...owners.map((owner) => {
      const { id, request } = owner;
      if (!request) return undefined;
      const grant = owner.grant ?? grantToAddTo(request);
      if (!grant) return formPart(`ask ${id}`, owner);
      const front = frontTab();
      const offered = ['tab', 'window'].includes(request.place ?? '') && [front.id, patternFor(front.url)];
      return part(`more ${id}`, [request, grant, offered], (former) =>
        morePrompt(owner, grant, request, front, former),
      );
    }),
    ...owners.flatMap((owner) =>
      owner.approvals.map((approval) => part(approval.id, approval, () => approvalPrompt(owner, approval))),
    ),
    ...owners.flatMap((owner) =>
      owner.openings.map((opening) => part(opening.id, opening, () => openingPrompt(owner, opening))),
    ),
    ...handoffs.map((handoff) => {
      const site = patternFor(tabs.find(({ id }) => id === (handoff.popup ?? handoff.tab))?.url ?? '') ?? '';
      return part(handoff.id, [handoff, site], () => handoffPrompt(handoff, site));
    }),
    ...owners.flatMap(({ name, userscripts }) =>
      userscripts
        .filter(({ kept }) => !kept)
        .map((script) => part(`script ${script.id}`, script, () => userscriptPrompt(name, script))),
    ),
    loosening && part('loosening', loosening, () => policyPrompt(loosening)),
  ];
}

/**
 * @param {string} key
 * @param {import('./request.js').Owner} owner
 * @param {() => void} [close]
 */
function formPart(key, owner, close) {
  const front = frontTab();
  return part(key, [owner.request, owner.grant, front.id, patternFor(front.url)], (former) =>
    grantForm(owner, front, former, close),
  );
}

function frontTab() {
  const { id = -1, title = '', url = '' } = tabs.find((tab) => tab.active && tab.windowId === windowId) ?? {};
  return { id, title, url };
}

/** @param {State} now */
function thisTabPart({ owners, shareWith }) {
  const front = frontTab();
  const site = patternFor(front.url);
  const holder = owners.find(({ leases }) => leases.some(({ tab }) => tab === front.id))?.name;
  // An owner's own prompt is where its request is answered.
  const candidates = shareWith.filter(({ id }) => !owners.some((owner) => owner.id === id && owner.request));
  if (!holder && !(site && candidates.length)) return undefined;
  return part('this tab', [front.id, site, holder, candidates], () => thisTabCard(front, holder, candidates));
}

/** @param {State} now */
function pausedPart({ pausedByBar }) {
  const why = pausedByBar ? ' You closed Chrome’s debugging bar, which stops every agent.' : '';
  const text = `${why} No agent can use this browser until you resume.`;
  return part('paused', why, () => el('p', { className: 'notice', role: 'status' }, el('strong', '', 'Paused.'), text));
}

/** @param {State} now */
function drawApproval(now) {
  const parts = [now.paused && pausedPart(now), ...promptParts(now)].filter(Boolean);
  // A worker that has just started again may not know of every prompt yet.
  const isDone = !parts.length && hasAsked && now.connection === 'connected';
  if (!isDone) clearTimeout(closing);
  closing = isDone ? (closing ?? setTimeout(close, LINGER_MS)) : undefined;
  hasAsked ||= parts.length > 0;
  reconcile(main, parts.length ? parts : [part('none', '', () => el('p', 'empty', 'Nothing waits for you.'))]);
}

/** @param {State} now */
function ownerParts({ owners, throwaway }) {
  /** @param {import('./request.js').Owner} owner */
  const rank = ({ grant, leases, from }) => (leases.length ? 4 : 0) + (grant ? 2 : 0) + (from.length ? 1 : 0);
  return owners
    .filter(({ request, grant }) => grant || !request)
    .sort((a, b) => rank(b) - rank(a))
    .map((owner) => {
      if (owner.id === editing) return formPart(owner.id, owner, () => edit(''));
      const titles = Object.fromEntries(
        owner.leases.map(({ tab }) => [tab, tabs.find(({ id }) => id === tab)?.title ?? '']),
      );
      return part(owner.id, [owner, titles], () => ownerCard(owner, titles, throwaway, () => edit(owner.id)));
    });
}

/** @param {string} name */
function nameForm(name) {
  const input = el('input', {
    name: 'name',
    value: name,
    ariaLabel: 'Browser name',
    required: true,
    spellcheck: false,
  });
  const rename = form(
    '',
    (event) => decide(event, { action: 'rename', name: input.value.trim() }),
    el('div', 'entry', input, el('button', { type: 'submit' }, 'Rename')),
    el('p', 'detail', 'Agents choose it with --browser. Those at work here must then choose it anew.'),
  );
  return el('details', 'card', el('summary', '', `Browser name: ${name}`), rename);
}

function draw() {
  if (!state || isPressed) return;
  const { connection, paused, name, policy, policyError } = state;
  const isConnected = connection === 'connected';
  const said = isConnected ? `Connected as ${name}` : 'Not connected';
  if (status.textContent !== said) status.replaceChildren(el('span', `dot ${isConnected ? 'on' : ''}`), said);
  pause.textContent = paused ? 'Resume' : 'Pause';
  pause.className = paused ? 'primary' : '';
  if (isApproval) return drawApproval(state);
  const activity = state.activity.slice(0, isPopup ? POPUP_ENTRIES : undefined);
  const owners = ownerParts(state);
  reconcile(main, [
    paused && pausedPart(state),
    !!policyError &&
      part('broken', policyError, () =>
        el('p', { className: 'notice problem', role: 'alert' }, `Every site is closed. ${policyError}`),
      ),
    !isConnected && part('connection', connection, () => connectionCard(connection)),
    ...(isConnected ? promptParts(state) : []),
    isConnected && thisTabPart(state),
    owners.length > 0 && section('Agents'),
    ...owners,
    isConnected && section('Activity'),
    isConnected && part('activity', activity, () => activityList(activity)),
    isConnected && section('This browser'),
    isConnected && policy.length > 0 && part('policy', policy, () => policyList(policy)),
    isConnected && part('name', name, () => nameForm(name)),
    isConnected && !isPopup && part('agents', '', agentList),
  ]);
}

async function readTabs() {
  const reading = isApproval ? chrome.windows.getLastFocused({ windowTypes: ['normal'] }) : chrome.windows.getCurrent();
  windowId = (await reading.catch(() => undefined))?.id ?? -1;
  tabs = await chrome.tabs.query({});
  draw();
}

addEventListener('pointerdown', (event) => {
  isPressed = event.button === 0;
});
for (const type of ['pointerup', 'pointercancel', 'blur']) {
  addEventListener(type, () => {
    isPressed = false;
    // The click comes after this event.
    setTimeout(draw);
  });
}
chrome.tabs.onUpdated.addListener(readTabs);
chrome.tabs.onActivated.addListener(readTabs);
chrome.windows.onFocusChanged.addListener(readTabs);
await readTabs();
watchWorker((next) => {
  state = next;
  draw();
});

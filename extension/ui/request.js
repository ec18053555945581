// The parts that every prompt for access shares, and the short prompts of an owner that has a grant already.

import { patternFor } from '../worker/sites.js';
import { CONSENTS, wishOf } from '../worker/wording.js';
import { button, choice, el, keepChoices } from './dom.js';
import { consentButton, decide, form } from './worker-link.js';

/** @typedef {import('../worker/panels.js').PanelState['owners'][number]} Owner */
/** @typedef {import('../worker/access.js').AccessRequest} AccessRequest */
/** @typedef {{id: number, title: string, url: string}} FrontTab */

const MAX_PATH_LENGTH = 120;

/** @type {Record<import('../worker/levels.js').Level, string>} */
export const LEVELS = { act: 'Act as you', ask: 'Ask before each action', look: 'Look only' };
/** @type {Record<string, string>} */
const STAKES = {
  act: 'It can act as you there: read, click, type and send while signed in.',
  ask: 'It can read what you see there, and asks you before each action.',
  look: 'It can read what you see there, and cannot click or type.',
};

/** @param {Owner} owner */
export function whereFrom({ from }) {
  return from.length ? from.join(', ') : 'not connected';
}

/**
 * @param {Owner} owner
 * @param {import('./dom.js').Child[]} rest
 */
export function heading(owner, ...rest) {
  return el('header', '', el('h3', '', el('bdi', '', owner.name), ...rest), el('p', 'detail', whereFrom(owner)));
}

/**
 * The host is whole, and nothing before it can pass for one.
 * @param {string} url
 */
function address(url) {
  const { protocol, host, pathname, search } = new URL(url);
  const path = pathname + search;
  const shownPath = path.length > MAX_PATH_LENGTH ? `${path.slice(0, MAX_PATH_LENGTH)}…` : path;
  return el('span', '', `${protocol}//`, el('strong', '', host), shownPath);
}

/**
 * The sentence, and what the person needs to judge it.
 * @param {Owner} owner
 * @param {AccessRequest} request
 * @param {FrontTab} front
 */
export function requestLines(owner, request, front) {
  const { place, sites, consents, url = '', reason } = request;
  const site = patternFor(front.url);
  const isHere = owner.remote && sites.some((each) => /(^|\.)localhost:|^127\./.test(each));
  /** @type {(term: string, ...text: import('./dom.js').Child[]) => HTMLElement[]} */
  const fact = (term, ...text) => [el('dt', '', term), el('dd', '', ...text)];
  const facts = [
    ...(place === 'tab' ? fact('Tab', site ? el('bdi', '', front.title) : 'Not a web page', site && ` · ${site}`) : []),
    ...(URL.canParse(url) ? fact('It tried', address(url)) : []),
    ...(isHere ? fact('Note', 'That is a program on this computer.') : []),
    ...(consents.includes('isolated')
      ? fact('Note', `They have none of your data, browse from ${owner.name}’s machine, and may open a window.`)
      : []),
    ...(reason ? fact('It says', el('q', '', reason)) : []),
  ];
  return [heading(owner, ` asks to ${wishOf(request)}`), facts.length > 0 && el('dl', '', ...facts)];
}

/** @param {boolean} isAlways */
export function durationChoices(isAlways) {
  return el(
    'div',
    { className: 'duration', role: 'radiogroup', ariaLabel: 'For how long' },
    choice('radio', 'duration', 'always', isAlways, 'Always'),
    choice('radio', 'duration', 'once', !isAlways, 'Once', 'until this task is done'),
  );
}

/** @param {string} level */
export function levelChoices(level) {
  const choices = Object.entries(LEVELS).map(([value, text]) => choice('radio', 'level', value, value === level, text));
  return el('fieldset', '', el('legend', '', 'What it may do'), ...choices);
}

/** @param {HTMLFormElement} element Holds a `.stake` and the level's choices. */
export function showStake(element) {
  element.querySelector('.stake')?.replaceChildren(STAKES[`${new FormData(element).get('level')}`]);
}

/**
 * Only the person can say that a program here leads to an owner's machine, so no box starts ticked.
 * @param {Owner} owner
 * @param {number[]} ports
 */
export function portChoices({ name, grant }, ports) {
  return (
    ports.length > 0 &&
    el(
      'fieldset',
      '',
      el('legend', '', 'Ports in use on this computer'),
      ...ports.map((port) =>
        choice('checkbox', 'port', String(port), !!grant?.ports?.includes(port), `Port ${port} leads to it`),
      ),
      el('p', 'detail', `Tick one that VS Code or ssh forwards to ${name}. Otherwise it gets another port.`),
    )
  );
}

/**
 * @param {Owner} owner
 * @param {string} [no]
 * @param {string} [yes]
 */
export function answerButtons({ id }, no = 'Deny', yes = 'Allow') {
  const deny = button(no, '', (event) => decide(event, { action: 'deny', owner: id }));
  return el('div', 'actions', deny, consentButton(yes));
}

/**
 * The question alone, for an owner that wants nothing else.
 * @param {Owner} owner
 * @param {number[]} ports
 */
function portPrompt(owner, ports) {
  const { id, name, grant } = owner;
  const listed = ports.map((port) => `localhost:${port}`).join(', ');
  return form(
    'card prompt',
    (event) =>
      decide(event, { action: 'allow', owner: id, terms: { ...grant, ports: [...(grant?.ports ?? []), ...ports] } }),
    heading(owner, ports.length > 1 ? ' asks about ports' : ' asks about a port'),
    el('p', '', 'Does a program here forward ', el('strong', '', listed), ` to ${name}, as VS Code or ssh does?`),
    el('p', 'detail', 'With yes, its app keeps that address. With no, it uses another port.'),
    answerButtons(owner, 'No', 'Yes'),
  );
}

/**
 * @param {AccessRequest} request
 * @returns {import('../worker/access.js').Grant | undefined} An empty one, for a first request that needs nothing of this browser.
 */
export function grantToAddTo({ place, sites, consents, url }) {
  if (place || url || sites.length > 0 || consents.join() !== 'isolated') return undefined;
  return { name: '', own_tabs: false, remember: true, window: 0, reach: 'dev_servers', sites: [], consents: [] };
}

/** @param {AccessRequest} request Several things can each be left out. */
function wishChoices({ sites, consents }) {
  return (
    sites.length + consents.length > 1 &&
    el(
      'fieldset',
      '',
      el('legend', '', 'Allow'),
      ...sites.map((site) => choice('checkbox', 'wish', site, true, site)),
      ...consents.map((consent) => choice('checkbox', 'wish', consent, true, consentTitle(consent))),
    )
  );
}

/** @param {string} consent */
export function consentTitle(consent) {
  return (CONSENTS[consent] ?? consent).replace(/^./, (first) => first.toUpperCase());
}

/**
 * @param {Owner} owner
 * @param {import('../worker/access.js').Grant} grant
 * @param {AccessRequest} request
 * @param {FrontTab} front
 * @param {Element} [former]
 */
export function morePrompt(owner, grant, request, front, former) {
  const { place, ports = [] } = request;
  const wishes = request.sites.length + request.consents.length;
  if (!place && wishes === 0) return portPrompt(owner, ports);
  const loan = place && place !== 'own_tabs' ? { place, tab: front.id, url: front.url } : undefined;
  const lent = place === 'tab' && patternFor(front.url);
  const levelled = lent ? [...request.sites, lent] : request.sites;
  const usual = grant.level ?? 'act';
  const element = form(
    'card prompt',
    (event, values) => {
      const isOnce = values.get('duration') === 'once';
      const level = values.get('level');
      const isTicked = (/** @type {string} */ wish) => wishes < 2 || values.getAll('wish').includes(wish);
      const [sites, consents] = [request.sites.filter(isTicked), request.consents.filter(isTicked)];
      const changed = (lent ? [...sites, lent] : sites).filter((site) => level !== (grant.levels?.[site] ?? usual));
      const terms = {
        ...grant,
        ...(place === 'own_tabs' && { own_tabs: true, remember: !isOnce }),
        reach: grant.reach === 'dev_servers' && sites.length ? 'listed' : grant.reach,
        sites: [...grant.sites, ...sites],
        consents: [...new Set([...grant.consents, ...consents])],
        ports: [...(grant.ports ?? []), ...values.getAll('port').map(Number)],
        levels: { ...grant.levels, ...Object.fromEntries(changed.map((site) => [site, level])) },
        once: [...(grant.once ?? []), ...(isOnce ? [...sites, ...consents] : [])],
      };
      return decide(event, { action: 'allow', owner: owner.id, terms, loan });
    },
    ...requestLines(owner, request, front),
    levelled.length > 0 && el('p', 'stake'),
    wishChoices(request),
    portChoices(owner, ports),
    (place === 'own_tabs' || wishes > 0) && durationChoices(true),
    levelled.length > 0 &&
      el('details', '', el('summary', '', 'Options'), levelChoices(grant.levels?.[levelled[0]] ?? usual)),
    answerButtons(owner),
  );
  keepChoices(former, element);
  element.onchange = () => showStake(element);
  showStake(element);
  return element;
}

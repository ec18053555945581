// The form that sets a whole grant: for a first request, and to change one.

import { patternFor } from '../worker/sites.js';
import { CONSENTS } from '../worker/wording.js';
import { button, choice, el, keepChoices } from './dom.js';
import {
  answerButtons,
  consentTitle,
  durationChoices,
  heading,
  LEVELS,
  levelChoices,
  portChoices,
  requestLines,
  showStake,
} from './request.js';
import { consentButton, decide, form } from './worker-link.js';

/** @typedef {import('./request.js').Owner} Owner */

/**
 * The tab and site that "This tab" meant in each form.
 * @type {WeakMap<Element, string>}
 */
const offeredTabs = new WeakMap();

/**
 * @param {string} site
 * @param {string | undefined} level
 * @param {boolean} isListed Otherwise it is reached in another way, such as through a shared tab.
 */
function siteRow(site, level, isListed) {
  const options = Object.entries({ '': 'As below', ...LEVELS }).map(([value, text]) =>
    el('option', { value, selected: value === (level ?? '') }, text),
  );
  return el(
    'div',
    'row site',
    isListed ? choice('checkbox', 'site', site, true, site) : el('span', 'grow', site),
    el('select', { name: `level ${site}`, ariaLabel: `What it may do on ${site}` }, ...options),
  );
}

/**
 * @param {FormData} values
 * @param {import('../worker/access.js').Grant | undefined} grant
 */
function termsOf(values, grant) {
  const reach = values.get('reach');
  const typed = `${values.get('sites')}`.split(/[\s,]+/).filter(Boolean);
  const sites = reach === 'dev_servers' ? [] : [...values.getAll('site'), ...typed];
  const consents = values.getAll('consent');
  const levels = [...values].filter(([name, level]) => name.startsWith('level ') && level);
  return {
    own_tabs: values.has('own_tabs'),
    remember: values.get('duration') === 'always',
    reach,
    sites,
    consents,
    ports: values.getAll('port').map(Number),
    level: values.get('level'),
    levels: Object.fromEntries(levels.map(([name, level]) => [name.slice('level '.length), level])),
    once: grant?.once?.filter((what) => [...sites, ...consents].includes(what)),
  };
}

/**
 * @param {Owner} owner
 * @param {import('./request.js').FrontTab} front
 * @param {Element} [former] What it replaces.
 * @param {() => void} [close] Given when the person opened the form, and no prompt did.
 */
export function grantForm(owner, front, former, close) {
  const { id, grant, request } = owner;
  const sites = [...new Set([...(grant?.sites ?? []), ...(request?.sites ?? [])])];
  const others = new Set([...Object.keys(grant?.levels ?? {}), ...owner.leases.flatMap(({ site }) => site ?? [])]);
  const consents = [...(grant?.consents ?? []), ...(request?.consents ?? [])];
  const place = request?.place ?? (!grant || grant.own_tabs ? 'own_tabs' : '');
  const reach = grant?.reach === 'all' ? 'all' : sites.length ? 'listed' : 'dev_servers';
  const site = patternFor(front.url);

  const added = el('input', { name: 'sites', ariaLabel: 'More sites', spellcheck: false });
  const listed = el('div', '', ...sites.map((each) => siteRow(each, grant?.levels?.[each], true)), added);
  const ownTabs = choice('checkbox', 'own_tabs', 'on', place === 'own_tabs' || !!grant?.own_tabs, 'Tabs of its own');
  const tabDetail = site ? `and its site, ${site}` : 'not a web page';
  const thisTab = choice('checkbox', 'loan', 'tab', place === 'tab' && !!site, 'This tab', tabDetail);
  const thisWindow = choice(
    'checkbox',
    'loan',
    'window',
    place === 'window',
    'This window',
    'whichever tab is in front',
  );
  /** @param {HTMLLabelElement} label */
  const boxOf = (label) => /** @type {HTMLInputElement} */ (label.control);
  boxOf(thisTab).disabled = !site;
  const duration = durationChoices(grant?.own_tabs ? grant.remember : true);
  const allDetail = owner.remote ? 'this computer’s ports only if listed' : undefined;
  const options = el(
    'details',
    { className: 'options', open: !!close },
    el('summary', '', 'Options'),
    el('fieldset', '', el('legend', '', 'Where'), ownTabs, thisTab, thisWindow),
    el(
      'fieldset',
      '',
      el('legend', '', 'On which sites'),
      choice('radio', 'reach', 'dev_servers', reach === 'dev_servers', 'Only its own dev servers'),
      choice('radio', 'reach', 'listed', reach === 'listed', 'Listed sites', 'and its dev servers'),
      choice('radio', 'reach', 'all', reach === 'all', 'All sites', allDetail),
      listed,
      ...[...others].filter((each) => !sites.includes(each)).map((each) => siteRow(each, grant?.levels?.[each], false)),
    ),
    levelChoices(grant?.level ?? 'act'),
    el(
      'fieldset',
      '',
      el('legend', '', 'Also'),
      ...Object.keys(CONSENTS).map((name) =>
        choice('checkbox', 'consent', name, consents.includes(name), consentTitle(name)),
      ),
    ),
  );
  const extent = el('p', 'detail');

  const element = form(
    `card ${close ? '' : 'prompt'}`,
    async (event, values) => {
      const loan = values.has('loan') ? { place: values.get('loan'), tab: front.id, url: front.url } : undefined;
      if (await decide(event, { action: 'allow', owner: id, terms: termsOf(values, grant), loan })) close?.();
    },
    ...(request && !close ? requestLines(owner, request, front) : [heading(owner, '’s access')]),
    el('div', '', el('p', 'stake'), extent),
    portChoices(owner, [...new Set([...(grant?.ports ?? []), ...(request?.ports ?? [])])]),
    duration,
    options,
    close ? el('div', 'actions', button('Cancel', '', close), consentButton('Allow')) : answerButtons(owner),
  );
  /** @param {EventTarget | null} [changed] */
  const keepConsistent = (changed) => {
    if (changed === boxOf(thisTab)) boxOf(thisWindow).checked = false;
    if (changed === boxOf(thisWindow)) boxOf(thisTab).checked = false;
    const values = new FormData(element);
    const [isOwn, chosen] = [values.has('own_tabs'), values.get('reach')];
    const hasLoan = values.has('loan') || owner.leases.some(({ shared }) => shared) || !!grant?.window;
    const hasPlace = isOwn || hasLoan || values.getAll('consent').includes('isolated');
    boxOf(ownTabs).setCustomValidity(hasPlace ? '' : 'Choose where it may work.');
    options.open ||= !hasPlace;
    duration.hidden = !isOwn;
    listed.hidden = chosen === 'dev_servers';
    added.hidden = chosen === 'all' && !owner.remote;
    added.placeholder = chosen === 'all' ? 'Add: localhost:8080' : 'Add: example.com localhost:8080';
    const reached = { dev_servers: 'only its own dev servers', listed: 'these sites and its dev servers' }[`${chosen}`];
    extent.textContent = isOwn ? `It works in tabs of its own, on ${reached ?? 'all sites'}.` : '';
    showStake(element);
  };
  offeredTabs.set(element, `${front.id} ${site}`);
  if (keepChoices(former, element) && former) {
    boxOf(thisTab).checked &&= offeredTabs.get(former) === offeredTabs.get(element);
  }
  element.onchange = (event) => keepConsistent(event.target);
  keepConsistent();
  return element;
}

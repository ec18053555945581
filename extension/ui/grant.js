// The prompts for access, and the form that sets a grant.

import { patternFor } from '../worker/sites.js';
import { button, choice, el } from './dom.js';
import { consentButton, decide, form } from './worker-link.js';

/** @typedef {import('../worker/panels.js').PanelState['owners'][number]} Owner */
/** @typedef {{id: number, title: string, url: string}} FrontTab */

/** @type {Record<string, string>} */
export const CONSENTS = {
  clipboard: 'Read your clipboard',
  history: 'Read your history',
  windows: 'Arrange your windows',
};

/** @param {Owner} owner */
export function whereFrom({ from }) {
  return from.length ? from.join(', ') : 'not connected';
}

/**
 * @param {Owner} owner
 * @param {string} rest
 */
export function heading(owner, rest) {
  return el('header', '', el('h3', '', el('bdi', '', owner.name), rest), el('p', 'detail', whereFrom(owner)));
}

/**
 * The forms in which the person has changed something, each with the tab and site that "This tab" meant there.
 * @type {WeakMap<Element, string>}
 */
const changedForms = new WeakMap();

/**
 * @param {Element} from
 * @param {Element} to The same form, drawn again.
 */
function copyChoices(from, to) {
  // The new form may have more inputs, as when a prompt has grown.
  const keyOf = (/** @type {HTMLInputElement} */ { type, name, value }) =>
    type === 'text' ? name : `${name} ${value}`;
  const inputs = new Map([...to.querySelectorAll('input')].map((input) => [keyOf(input), input]));
  for (const input of from.querySelectorAll('input')) {
    Object.assign(inputs.get(keyOf(input)) ?? {}, { checked: input.checked, value: input.value });
  }
  to.querySelector('details')?.toggleAttribute('open', !!from.querySelector('details[open]'));
}

/**
 * Only the person can say that a program here leads to an owner's machine, so no box starts ticked.
 * @param {Owner} owner
 * @param {number[]} ports
 */
function portChoices({ name, grant }, ports) {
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
    el(
      'div',
      'actions',
      button('No', '', (event) => decide(event, { action: 'deny', owner: id })),
      consentButton('Yes'),
    ),
  );
}

/**
 * The whole form: for a first request, and to change a grant.
 * @param {Owner} owner
 * @param {FrontTab} front
 * @param {Element} [former] What it replaces. A page or an agent can cause a redraw, which must not undo the person's choices.
 * @param {() => void} [close] Given when the person opened the form, and no prompt did.
 */
export function grantForm(owner, front, former, close) {
  const { id, grant, request } = owner;
  const sites = [...new Set([...(grant?.sites ?? []), ...(request?.sites ?? [])])];
  const consents = [...(grant?.consents ?? []), ...(request?.consents ?? [])];
  const place = request?.place ?? (!grant || grant.own_tabs ? 'own_tabs' : '');
  const reach = grant?.reach === 'all' ? 'all' : sites.length ? 'listed' : 'dev_servers';
  const site = patternFor(front.url);

  const listed = el('input', {
    name: 'sites',
    value: sites.join(' '),
    placeholder: 'example.com localhost:8080',
    ariaLabel: 'The listed sites',
    spellcheck: false,
  });
  const ownTabs = choice('checkbox', 'own_tabs', 'on', place === 'own_tabs' || !!grant?.own_tabs, 'Tabs of its own');
  const remember = choice('checkbox', 'remember', 'on', grant?.remember ?? true, 'Remember');
  const thisTab = choice(
    'checkbox',
    'loan',
    'tab',
    place === 'tab' && !!site,
    'This tab',
    site ? `and its site, ${site}` : 'not a web page',
  );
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

  const element = form(
    `card ${close ? '' : 'prompt'}`,
    async (event, values) => {
      const chosen = values.get('reach');
      const terms = {
        own_tabs: values.has('own_tabs'),
        remember: values.has('remember'),
        reach: chosen,
        sites: chosen === 'dev_servers' ? [] : listed.value.split(/[\s,]+/).filter(Boolean),
        consents: values.getAll('consent'),
        ports: values.getAll('port').map(Number),
      };
      const loan = values.has('loan') ? { place: values.get('loan'), tab: front.id, url: front.url } : undefined;
      if (await decide(event, { action: 'allow', owner: id, terms, loan })) close?.();
    },
    heading(owner, close ? '’s access' : ' asks to use this browser'),
    el(
      'p',
      'stake',
      el('strong', '', 'It can act as you'),
      ' on the sites that you allow: read what you see there, and click, type and send while signed in.',
    ),
    el('fieldset', '', el('legend', '', 'Where'), el('div', 'pair', ownTabs, remember), thisTab, thisWindow),
    el(
      'fieldset',
      '',
      el('legend', '', 'On which sites'),
      choice('radio', 'reach', 'dev_servers', reach === 'dev_servers', 'Only its own dev servers'),
      choice('radio', 'reach', 'listed', reach === 'listed', 'Listed sites', 'and its dev servers'),
      choice(
        'radio',
        'reach',
        'all',
        reach === 'all',
        'All sites',
        owner.remote ? 'this computer’s ports only if listed' : undefined,
      ),
      listed,
    ),
    portChoices(owner, [...new Set([...(grant?.ports ?? []), ...(request?.ports ?? [])])]),
    el(
      'details',
      { open: consents.length > 0 },
      el('summary', '', 'More permissions'),
      ...Object.entries(CONSENTS).map(([name, text]) =>
        choice('checkbox', 'consent', name, consents.includes(name), text),
      ),
    ),
    el(
      'div',
      'actions',
      close ? button('Cancel', '', close) : button('Deny', '', (event) => decide(event, { action: 'deny', owner: id })),
      consentButton('Allow'),
    ),
  );
  /** @param {EventTarget | null} [changed] */
  const keepConsistent = (changed) => {
    if (changed === boxOf(thisTab)) boxOf(thisWindow).checked = false;
    if (changed === boxOf(thisWindow)) boxOf(thisTab).checked = false;
    const values = new FormData(element);
    const hasLoan = values.has('loan') || owner.leases.some(({ shared }) => shared) || !!grant?.window;
    boxOf(ownTabs).setCustomValidity(values.has('own_tabs') || hasLoan ? '' : 'Choose where it may work.');
    remember.hidden = !values.has('own_tabs');
    listed.hidden = values.get('reach') === 'dev_servers' || (values.get('reach') === 'all' && !owner.remote);
    listed.placeholder = values.get('reach') === 'all' ? 'localhost:8080' : 'example.com localhost:8080';
  };
  const offeredTab = `${front.id} ${site}`;
  if (former && changedForms.has(former)) {
    copyChoices(former, element);
    boxOf(thisTab).checked &&= changedForms.get(former) === offeredTab;
    changedForms.set(element, offeredTab);
  }
  element.oninput = () => changedForms.set(element, offeredTab);
  element.onchange = (event) => keepConsistent(event.target);
  keepConsistent();
  return element;
}

/**
 * The short prompt of an owner that has a grant, and wants a site or a consent besides.
 * @param {Owner} owner
 */
export function morePrompt(owner) {
  const { id, grant, request: { sites = [], consents = [], ports = [] } = {} } = owner;
  if (!sites.length && !consents.length) return portPrompt(owner, ports);
  const terms = grant && {
    ...grant,
    reach: grant.reach === 'dev_servers' && sites.length ? 'listed' : grant.reach,
    sites: [...grant.sites, ...sites],
    consents: [...new Set([...grant.consents, ...consents])],
  };
  return form(
    'card prompt',
    (event, values) => {
      const vouched = [...(grant?.ports ?? []), ...values.getAll('port').map(Number)];
      return decide(event, { action: 'allow', owner: id, terms: { ...terms, ports: vouched } });
    },
    heading(owner, ' asks for more'),
    el(
      'ul',
      'asked',
      ...sites.map((site) =>
        el(
          'li',
          '',
          'Act as you on ',
          el('strong', '', site),
          /(^|\.)localhost:|^127\./.test(site) && ', a program on this computer',
        ),
      ),
      ...consents.map((consent) => el('li', '', CONSENTS[consent] ?? consent)),
    ),
    portChoices(owner, ports),
    el(
      'div',
      'actions',
      button('Deny', '', (event) => decide(event, { action: 'deny', owner: id })),
      consentButton('Allow'),
    ),
  );
}

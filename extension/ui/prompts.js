// The other things that wait for the person: single actions, handoffs, pages to open, a looser policy, and pairing.

import { showTab } from '../worker/front.js';
import { TASKS } from '../worker/wording.js';
import { button, choice, el } from './dom.js';
import { heading } from './request.js';
import { consentButton, decide, form } from './worker-link.js';

/**
 * @param {import('./request.js').Owner} owner
 * @param {import('../worker/approvals.js').Approval} approval
 */
export function approvalPrompt(owner, { id, tab, action, site }) {
  return form(
    'card prompt',
    (event) => decide(event, { action: 'approval', id, allow: true }),
    heading(owner, ' asks to ', el('bdi', '', action)),
    el('p', 'host', 'on ', el('strong', '', site)),
    el(
      'div',
      'actions',
      button('Show the tab', 'quiet lead', () => showTab(tab)),
      button('Deny', '', (event) => decide(event, { action: 'approval', id, allow: false })),
      consentButton('Allow'),
    ),
  );
}

/**
 * @param {import('../worker/handoffs.js').Handoff} handoff
 * @param {string} site
 */
export function handoffPrompt({ id, name, tab, popup = tab, kind, message, count, picks }, site) {
  const picked = Object.values(picks).flat();
  return form(
    'card prompt',
    (event, values) => decide(event, { action: 'answer', id, done: true, text: values.get('answer') }),
    el('header', '', el('h3', '', el('bdi', '', name), ` asks you ${TASKS[kind]}`), el('p', 'detail', site)),
    el('blockquote', '', message),
    kind === 'login' &&
      el('p', 'detail', 'Go through any site to sign in. The agent sees none that you have not allowed.'),
    kind === 'text' &&
      el('input', { name: 'answer', ariaLabel: 'Your answer', required: true, maxLength: 4000, autocomplete: 'off' }),
    kind === 'text' && el('p', 'detail', 'The agent gets what you type here. Type passwords only into the page.'),
    kind === 'pick' &&
      el('p', 'detail', `${picked.length} of ${count} picked. Click in the page, then come back here.`),
    picked.length > 0 && el('ul', 'asked', ...picked.map((label) => el('li', '', label))),
    el(
      'div',
      'actions',
      button('Show the tab', 'quiet lead', () => showTab(popup)),
      button('Decline', '', (event) => decide(event, { action: 'answer', id, done: false })),
      consentButton(
        { login: 'Done', confirm: 'Confirm', text: 'Send', pick: 'Done' }[kind],
        kind !== 'pick' || (picked.length > 0 && picked.length <= count),
      ),
    ),
  );
}

/**
 * @param {import('./request.js').Owner} owner
 * @param {import('../worker/openings.js').Opening} opening
 */
export function openingPrompt(owner, { id, url, served, isForeign }) {
  const { host, protocol } = new URL(url);
  const where = served ? `, on ${owner.name}’s machine` : isForeign && ', a program on this computer';
  return form(
    'card prompt',
    (event, values) => decide(event, { action: 'opening', id, allow: true, always: values.has('always') }),
    heading(owner, ' asks to show you a page'),
    el('p', 'host', protocol === 'http:' && 'http://', el('strong', '', host), where),
    el('p', 'detail', 'It opens in a tab of yours, which no agent can read. Sign in only if you expected this.'),
    !isForeign && choice('checkbox', 'always', 'on', false, 'Do not ask again', `for ${owner.name}`),
    el(
      'div',
      'actions',
      button('Do not open', '', (event) => decide(event, { action: 'opening', id, allow: false })),
      consentButton('Open'),
    ),
  );
}

/** @param {{serial: number, openings: {site: string, owner?: string}[]}} loosening */
export function policyPrompt({ serial, openings }) {
  return form(
    'card prompt',
    (event) => decide(event, { action: 'loosen', serial, accept: true }),
    el(
      'header',
      '',
      el('h3', '', 'Loosen the site policy?'),
      el('p', 'detail', 'Accept only a change that you made yourself.'),
    ),
    el(
      'ul',
      'asked',
      ...openings.map(({ site, owner }) =>
        el('li', '', 'Opens ', el('strong', '', site === '*' ? 'every site' : site), ` to ${owner ?? 'every agent'}`),
      ),
    ),
    el(
      'div',
      'actions',
      button('Keep as it was', '', (event) => decide(event, { action: 'loosen', serial, accept: false })),
      consentButton('Loosen'),
    ),
  );
}

/** @type {Record<string, [string, string, string]>} */
export const ADVICE = {
  unpaired: ['Pair this browser', 'On this computer, run', 'tabwire pair'],
  searching: ['tabwire is not running', 'Agents cannot reach this browser. To start it, run', 'tabwire status'],
  impostor: [
    'That is not your broker',
    'The program on its port lacks the pairing secret, and is ignored. To pair again, run',
    'tabwire setup',
  ],
  outdated: ['The versions differ', 'To bring this extension up to date, run', 'tabwire setup'],
};

/** @param {string} connection */
export function connectionCard(connection) {
  const [title, advice, command] = ADVICE[connection];
  const code = el('input', {
    name: 'code',
    ariaLabel: 'Pairing code',
    placeholder: '7721-XXXX-XXXX-XXXX-XXXX-XXXX',
    required: true,
    autocomplete: 'off',
    spellcheck: false,
  });
  const entry = el('div', 'entry', code, el('button', { type: 'submit', className: 'primary' }, 'Pair'));
  return form(
    'card',
    (event) => decide(event, { action: 'pair', code: code.value }),
    el('h3', '', title),
    el('p', '', `${advice} `, el('code', '', command), connection === 'unpaired' ? ' and type its code here.' : '.'),
    connection === 'unpaired' ? entry : el('details', '', el('summary', '', 'Pair with a code'), entry),
  );
}

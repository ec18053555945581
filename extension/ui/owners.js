// Who may use the browser, and what they are doing.

import { showTab } from '../worker/front.js';
import { patternFor } from '../worker/sites.js';
import { button, el } from './dom.js';
import { consentTitle, LEVELS, whereFrom } from './request.js';
import { keptUserscript } from './userscripts.js';
import { decide } from './worker-link.js';

/** @type {Record<string, string>} */
const ABILITIES = {
  read: 'read pages',
  act: 'click and type',
  eval: 'run scripts',
  network: 'see requests',
  storage: 'use cookies',
  files: 'move files',
  forward: 'show its servers',
  cdp: 'run test tools',
};
/** @type {Record<string, string>} */
const OUTCOMES = {
  '': 'running',
  ok: '',
  access_denied: 'refused',
  url_forbidden: 'refused',
  scope_missing: 'refused',
};

/**
 * @param {string} term
 * @param {string | false | undefined} text
 */
function fact(term, text) {
  return text ? [el('dt', '', term), el('dd', '', text)] : [];
}

/** @param {import('../worker/access.js').Grant} grant */
function describeSites({ reach, sites, levels = {}, once = [] }) {
  const described = [...new Set([...sites, ...Object.keys(levels)])].map((site) => {
    const notes = [LEVELS[levels[site]]?.toLowerCase(), once.includes(site) && 'once'].filter(Boolean);
    return notes.length ? `${site} (${notes.join(', ')})` : site;
  });
  return [reach === 'all' ? 'All sites' : 'Its dev servers', ...described].join(', ');
}

/**
 * @param {import('./request.js').Owner} owner
 * @param {Record<number, string>} titles
 * @param {boolean} throwaway
 * @param {() => void} edit
 */
export function ownerCard(owner, titles, throwaway, edit) {
  const { id, name, grant, leases, scopes, forwards, moved, opensPages } = owner;
  const isNarrowed = scopes.length < Object.keys(ABILITIES).length;
  const places = [
    grant?.own_tabs && `Tabs of its own${grant.remember ? '' : ', once'}`,
    grant?.window ? 'A shared window' : leases.some(({ shared }) => shared) && 'Shared tabs',
  ];
  /** @param {object} decision */
  const sends = (decision) => (/** @type {Event} */ event) => decide(event, decision);
  return el(
    'article',
    'card owner',
    el(
      'header',
      'row',
      el(
        'div',
        'grow',
        el('h3', '', el('span', `dot ${owner.from.length ? 'on' : ''}`), el('bdi', '', name)),
        el('p', 'detail', whereFrom(owner)),
      ),
      !throwaway &&
        button(grant ? 'Change' : 'Allow…', 'quiet', edit, `${grant ? 'Change' : 'Set up'} access for ${name}`),
      grant && button('Revoke', 'quiet danger', sends({ action: 'revoke', owner: id }), `Revoke ${name}`),
    ),
    el(
      'dl',
      '',
      ...fact('Access', throwaway ? 'Tabs of its own, on any site' : places.filter(Boolean).join(' · ') || 'None'),
      ...fact('Sites', grant && places.some(Boolean) && describeSites(grant)),
      ...fact('May', grant && places.some(Boolean) && LEVELS[grant.level ?? 'act']),
      ...fact('Also', grant?.consents.map(consentTitle).join(', ')),
      ...fact('Running', !!owner.isolated && `${owner.isolated} clean ${owner.isolated > 1 ? 'browsers' : 'browser'}`),
      ...fact('Can only', isNarrowed && scopes.map((scope) => ABILITIES[scope] ?? scope).join(', ')),
      ...fact('Only on', owner.sites.join(', ')),
      ...fact(
        'Servers',
        forwards.map((port) => `localhost:${port}${moved[port] ? ` (its ${moved[port]})` : ''}`).join(', '),
      ),
      ...fact('Pages', opensPages && 'Opens them for you without asking'),
    ),
    leases.length > 0 &&
      el(
        'ul',
        { className: 'tabs', ariaLabel: `Tabs of ${name}` },
        ...leases.map(({ tab, url, shared }) => {
          const title = titles[tab] || url;
          const open = el(
            'button',
            { type: 'button', className: 'tab', onclick: () => showTab(tab) },
            el('bdi', 'title', title),
            el('span', 'detail', `${shared ? 'shared · ' : ''}${patternFor(url) ?? ''}`),
          );
          return el(
            'li',
            'row',
            open,
            button('Take back', 'quiet', sends({ action: 'take_back', tab }), `Take back ${title}`),
          );
        }),
      ),
    ...owner.userscripts.filter(({ kept }) => kept).map(keptUserscript),
    opensPages && button('Ask before it opens a page', 'quiet', sends({ action: 'ask_before_opening', owner: id })),
    grant?.window &&
      button('Stop sharing the window', 'quiet', sends({ action: 'unshare_window', window: grant.window })),
  );
}

/** @param {import('../worker/panels.js').ActivityEntry[]} activity */
export function activityList(activity) {
  if (!activity.length) return el('p', 'empty', 'What agents do appears here.');
  return el(
    'ol',
    'card activity',
    ...activity.map(({ time, owner, op, did, origin, outcome }) =>
      el(
        'li',
        'row',
        el('time', 'detail', new Date(time).toLocaleTimeString([], { hourCycle: 'h23' })),
        el(
          'span',
          'grow',
          el('strong', '', owner),
          ' ',
          el('bdi', '', did ?? op),
          origin && ` on ${origin.replace(/^\w+:\/\//, '')}`,
        ),
        el('span', `outcome ${outcome ? 'failed' : 'running'}`, OUTCOMES[outcome] ?? outcome.replaceAll('_', ' ')),
      ),
    ),
  );
}

/** @param {import('../worker/policy.js').Rule[]} rules */
export function policyList(rules) {
  return el(
    'details',
    'card',
    el('summary', '', `Site policy: ${rules.length} ${rules.length === 1 ? 'rule' : 'rules'}`),
    el(
      'ul',
      'asked',
      ...rules.map(({ effect, site, owner }) =>
        el('li', '', `${effect} `, el('strong', '', site), owner && ` for ${owner}`),
      ),
    ),
  );
}

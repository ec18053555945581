// Decides a request by the session's rules, as chrome.declarativeNetRequest documents it.

import assert from 'node:assert/strict';
import { browser } from './chrome.js';

const CONDITIONS = {
  tabIds: (tabs, { tab }) => tabs.includes(tab),
  excludedTabIds: (tabs, { tab }) => !tabs.includes(tab),
  initiatorDomains: (domains, { from }) => domains.some((domain) => `.${from}`.endsWith(`.${domain}`)),
  resourceTypes: (types, { type }) => types.includes(type),
  regexFilter: (filter, { url }) => new RegExp(filter, 'i').test(url.href),
  requestDomains: (domains, { url }) =>
    domains.some((domain) => `.${url.hostname.replace(/\.$/, '')}`.endsWith(`.${domain}`)),
};

function matches({ condition }, request) {
  return Object.entries(condition).every(([name, wanted]) => {
    assert.ok(CONDITIONS[name], `the condition ${name} is not modelled`);
    assert.notEqual(wanted?.length, 0, `Chrome refuses an empty ${name}`);
    return wanted === undefined || CONDITIONS[name](wanted, request);
  });
}

/** The highest priority wins, and among equals an allow. */
export function isBlocked(tab, url, type = 'main_frame', from = '') {
  const matching = browser.rules.filter((rule) => matches(rule, { tab, type, from, url: new URL(url) }));
  const highest = Math.max(...matching.map(({ priority }) => priority));
  const actions = matching.filter(({ priority }) => priority === highest).map(({ action }) => action.type);
  for (const action of actions) assert.match(action, /^(allow|block)$/);
  return actions.length > 0 && !actions.includes('allow');
}

// How far a grant goes on each site. Access.Level in bridge/access.go is this file's twin.

import { covered, siteOf } from './sites.js';

/** @typedef {'look' | 'ask' | 'act'} Level */

/**
 * The longest pattern that covers the site decides. A grant that names no level acts.
 * @param {import('./access.js').Grant | undefined} grant
 * @param {string} url
 * @returns {Level}
 */
export function levelOf(grant, url) {
  const site = siteOf(url);
  if (!site) return 'act';
  const [closest] = Object.entries(grant?.levels ?? {})
    .filter(([pattern]) => covered([pattern], site))
    .sort(([a], [b]) => b.length - a.length || (a < b ? -1 : 1));
  return closest?.[1] ?? grant?.level ?? 'act';
}

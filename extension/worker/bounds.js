// Which sites each owner may use: where the policy, its token and its grant all agree.

import { grantedSites, grantOf, isThrowaway } from './access.js';
import { brokerState, ownerOf } from './broker-state.js';
import { onChange } from './changes.js';
import { policyFor } from './policy.js';
import { covered, EVERY_SITE, intersect, isLoopback, LOCALHOST, siteOf, split } from './sites.js';

/**
 * @typedef {object} Bounds
 * @property {string[]} allowed Sites beyond this machine.
 * @property {string[]} local Sites on this machine, which "all sites" leaves out.
 * @property {string[]} limit What its token and the policy leave open, whatever its grant.
 * @property {string[]} denied What the policy denies.
 * @property {string[]} forwardable The part of localhost that its token and the policy let a forward open.
 * @property {string[]} others Other owners' forwards.
 * @property {string[]} closed The broker's own ports.
 */

/** @type {Map<string, Bounds>} */
const known = new Map();
onChange(() => known.clear());

/**
 * @param {string} id
 * @returns {Bounds}
 */
function workOut(id) {
  const owner = ownerOf(id);
  const policy = policyFor(owner.name);
  const { owners, ports, policyError } = brokerState();
  const limit = policyError ? [] : intersect(policy.allowed, owner.sites.length ? owner.sites : [EVERY_SITE]);
  /** @param {number} port */
  const onLoopback = (port) => `${LOCALHOST}:${port}`;
  // Whoever allows a dev server by its own port allows it where it had to move.
  const moved = Object.entries(owner.moved).flatMap(([browserPort, port]) =>
    intersect(limit, [onLoopback(port)])
      .filter((site) => !covered(policy.denied, site))
      .map((site) => `${split(site).host}:${browserPort}`),
  );
  limit.push(...moved);
  const devServers = owner.remote && !isThrowaway() ? owner.forwards.map(onLoopback) : [LOCALHOST];
  const granted = [...devServers, ...grantedSites(id)];
  const everywhere = isThrowaway() || grantOf(id)?.reach === 'all';
  return {
    allowed: intersect(limit, everywhere ? [EVERY_SITE] : granted).filter((site) => !isLoopback(site)),
    local: intersect(limit, granted.filter(isLoopback)),
    limit,
    denied: policy.denied,
    forwardable: intersect(limit, [LOCALHOST]),
    others: owners.flatMap((other) => (other.id === id ? [] : other.forwards.map(onLoopback))),
    closed: ports.map((port) => `${EVERY_SITE}:${port}`),
  };
}

/** @param {string} owner */
export function boundsOf(owner) {
  const bounds = known.get(owner) ?? workOut(owner);
  known.set(owner, bounds);
  return bounds;
}

/**
 * @param {Bounds[]} all
 * @returns {Bounds} What every one of them permits.
 */
export function strictest(all) {
  return all.reduce((some, others) => ({
    allowed: intersect(some.allowed, others.allowed),
    local: intersect(some.local, others.local),
    limit: intersect(some.limit, others.limit),
    forwardable: intersect(some.forwardable, others.forwardable),
    denied: [...new Set([...some.denied, ...others.denied])],
    others: [...new Set([...some.others, ...others.others])],
    closed: some.closed,
  }));
}

/**
 * A URL with no site of its own, such as about:blank, is the broker's to judge: it knows the frame's maker.
 * @param {string} owner
 * @param {string} url
 */
export function permits(owner, url) {
  const site = siteOf(url);
  if (!site) return !/^(blob:)?http/i.test(url);
  const { allowed, local, denied, others, closed } = boundsOf(owner);
  return (
    covered(isLoopback(site) ? local : allowed, site) && ![denied, others, closed].some((sites) => covered(sites, site))
  );
}

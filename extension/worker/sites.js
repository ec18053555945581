// Sites and site patterns, as "host" or "host:port". auth/site.go is this file's twin.

export const EVERY_SITE = '*';
export const LOCALHOST = 'localhost';
const LOCALHOST_ADDRESSES = ['127.0.0.1', '0.0.0.0', '[::1]', '[::]'];
const MAPPED_IPV4 = /^\[::ffff:([\da-f]{1,4}):([\da-f]{1,4})\]$/;
const MAX_HOST_LENGTH = 253;
const HOST_AND_PORT = /^(?:http|ws)s?:[/\\]*(?:[^/\\?#]*@)?([^/\\?#]*)/i;
const PATTERN = /^(?:[\w*]+:\/\/)?(?:\*?\.)?(\[[^\]]*\]|[^\s/:@*?#\\]+)(?::(?:(\d+)|\*)?)?(?:\/\*?)?$/;

/**
 * @param {string} hostname As the URL parser gives it.
 * @returns {string | undefined}
 */
function canonicalHost(hostname) {
  // Without its trailing dots, a name may read as an address.
  const undotted = `http://${hostname.replace(/\.+$/, '')}`;
  if (!URL.canParse(undotted)) return undefined;
  const name = new URL(undotted).hostname;
  const halves = MAPPED_IPV4.exec(name)?.slice(1) ?? [];
  const bytes = halves.map((half) => Number.parseInt(half, 16)).flatMap((half) => [half >> 8, half & 0xff]);
  const host = bytes.join('.') || name;
  if (host.length > MAX_HOST_LENGTH) return undefined;
  return LOCALHOST_ADDRESSES.includes(host) ? LOCALHOST : host;
}

/**
 * @param {string} url
 * @returns {string | undefined} Its host and port, if it is a web URL with no white space in those.
 */
export function siteOf(url) {
  const address = url.replace(/^blob:/i, '');
  const written = HOST_AND_PORT.exec(address)?.[1];
  if (!written || /[\p{Cc} ]/u.test(written) || !URL.canParse(address)) return undefined;
  const { hostname, port, protocol } = new URL(address);
  const host = canonicalHost(hostname);
  if (!host || port === '0') return undefined;
  return `${host}:${port || (['https:', 'wss:'].includes(protocol) ? 443 : 80)}`;
}

/**
 * What a person is asked to allow for a page. On loopback each port is another program.
 * @param {string} url
 */
export function patternFor(url) {
  const site = siteOf(url);
  return site && !isLoopback(site) ? site.replace(/:(80|443)$/, '') : site;
}

/**
 * @param {string} text As a person types it.
 * @returns {string | undefined} Its one spelling, if it names a host.
 */
export function parsePattern(text) {
  const [, host, port] = PATTERN.exec(text.trim()) ?? [];
  if (!host || !URL.canParse(`http://${host}:${port ?? 80}`) || Number(port) === 0) return undefined;
  const name = canonicalHost(new URL(`http://${host}`).hostname);
  if (!name || !/^(\[.*\]|[\w-]+(\.[\w-]+)*)$/.test(name)) return undefined;
  return port ? `${name}:${Number(port)}` : name;
}

/** @param {string} pattern */
export function split(pattern) {
  const colon = pattern.lastIndexOf(':');
  if (colon <= pattern.lastIndexOf(']')) return { host: pattern, port: '' };
  return { host: pattern.slice(0, colon), port: pattern.slice(colon + 1) };
}

/**
 * @param {string} wide
 * @param {string} host
 */
function coversHost(wide, host) {
  if (wide === EVERY_SITE || wide === host || host.endsWith(`.${wide}`)) return true;
  return wide === LOCALHOST && /^127(\.\d+){3}$/.test(host);
}

/** @param {string} pattern */
export function isLoopback(pattern) {
  return coversHost(LOCALHOST, split(pattern).host);
}

/**
 * Whether one of the patterns covers a site, or all that a narrower pattern does.
 * @param {string[]} patterns
 * @param {string} site
 */
export function covered(patterns, site) {
  const { host, port } = split(site);
  return patterns.map(split).some((wide) => coversHost(wide.host, host) && (!wide.port || wide.port === port));
}

/**
 * The patterns for what both lists cover.
 * @param {string[]} some
 * @param {string[]} others
 */
export function intersect(some, others) {
  const both = new Set();
  for (const a of some.map(split)) {
    for (const b of others.map(split)) {
      const host = coversHost(a.host, b.host) ? b.host : coversHost(b.host, a.host) && a.host;
      const port = a.port || b.port;
      if (host && (!b.port || b.port === port)) both.add(port ? `${host}:${port}` : host);
    }
  }
  return /** @type {string[]} */ ([...both]);
}

// Keeps a driven tab to the cookies of the site that it shows. Chrome itself would hand over any
// site's, HttpOnly ones included, both on request and in the headers of network events.

import { Refusal } from './refusal.js';

const COOKIE_HEADER = /^(set-)?cookie$/i;
/** Requests whose reply has not come yet. Past this, the oldest lose their cookie headers. */
const MAX_OWN_REQUESTS = 2000;

/** @type {Set<string>} */
const ownRequests = new Set();

/** @param {string} url */
function hostOf(url) {
  try {
    return new URL(url).hostname;
  } catch {
    return '';
  }
}

/**
 * @param {string} pageUrl
 * @param {string} url
 */
function sameHost(pageUrl, url) {
  const host = hostOf(pageUrl);
  return host !== '' && host === hostOf(url);
}

/**
 * @param {string} pageUrl
 * @param {{url?: string, domain?: string}} cookie
 */
export function belongsToPage(pageUrl, { url, domain }) {
  if (url !== undefined && !sameHost(pageUrl, url)) return false;
  if (!domain) return url !== undefined;
  return `.${hostOf(pageUrl)}`.endsWith(domain.startsWith('.') ? domain : `.${domain}`);
}

/**
 * @param {string} pageUrl
 * @param {string} method
 * @param {any} params
 */
export function checkCookieCommand(pageUrl, method, params) {
  /** @type {{url?: string, domain?: string}[]} */
  let named;
  if (method === 'Network.getCookies') {
    // With no URLs, Chrome adds the cookies of every frame, and a page can frame any site.
    params.urls ??= [pageUrl];
    named = params.urls.map((/** @type {string} */ url) => ({ url }));
  } else if (method === 'Network.setCookies') named = params.cookies ?? [];
  else if (method === 'Network.setCookie' || method === 'Network.deleteCookies') named = [params];
  else return;
  if (!named.every((cookie) => belongsToPage(pageUrl, cookie))) {
    throw new Refusal('url_forbidden', 'only the cookies of the site that the tab shows can be used');
  }
}

/** @param {any} message A request, a response or their extra information. */
function strip(message) {
  if (!message) return;
  for (const headers of [message.headers, message.requestHeaders]) {
    for (const name of Object.keys(headers ?? {})) if (COOKIE_HEADER.test(name)) delete headers[name];
  }
  // Clients take the size of the headers from this text.
  message.headersText &&= message.headersText.replace(
    /^(set-cookie:)([^\r\n]*)/gim,
    (/** @type {string} */ _, /** @type {string} */ name, /** @type {string} */ value) =>
      name + '*'.repeat(value.length),
  );
  delete message.requestHeadersText;
  for (const list of ['associatedCookies', 'blockedCookies', 'exemptedCookies']) if (message[list]) message[list] = [];
}

/**
 * Removes other sites' cookies from an event, in place.
 * @param {string} pageUrl
 * @param {string} method
 * @param {any} params
 */
export function stripForeignCookies(pageUrl, method, params) {
  if (method.startsWith('Fetch.')) {
    if (sameHost(pageUrl, params.request?.url)) return;
    strip(params.request);
    params.responseHeaders &&= params.responseHeaders.filter(
      (/** @type {{name: string}} */ header) => !COOKIE_HEADER.test(header.name),
    );
  } else if (method === 'Network.requestWillBeSentExtraInfo') {
    ownRequests.delete(params.requestId);
    if (!sameHost(pageUrl, `http://${params.headers[':authority'] ?? params.headers.Host ?? ''}`)) return strip(params);
    ownRequests.add(params.requestId);
    if (ownRequests.size > MAX_OWN_REQUESTS) ownRequests.delete(ownRequests.values().next().value ?? '');
    // The list also holds cookies that were not sent, such as those of sibling hosts.
    params.associatedCookies = params.associatedCookies.filter(
      (/** @type {any} */ entry) => !entry.blockedReasons.length,
    );
  } else if (method === 'Network.responseReceivedExtraInfo') {
    if (!ownRequests.delete(params.requestId)) strip(params);
  } else if (method.startsWith('Network.')) {
    for (const message of [params, params.request, params.response, params.redirectResponse]) strip(message);
  }
}

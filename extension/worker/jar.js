// Reads and writes the cookies of one host that the owner may use. What a session overwrote is kept here,
// so that it comes back even when the tab has closed or the owner has lost its grant.

import { boundsOf } from './bounds.js';
import { belongsToPage } from './cookies.js';
import { checkDestination, checkOwnTabs, checkPage, checkSite } from './guard.js';
import { Refusal } from './refusal.js';
import { covered, siteOf } from './sites.js';
import { readForRun, writeForRun } from './store.js';

/** Several times what Chrome keeps for one site. */
const MAX_JOURNAL_ENTRIES = 1000;

/** @typedef {chrome.cookies.Cookie} Cookie */
/** @typedef {import('./commands.js').Command} Command */
/** @typedef {{url: string, cookie: Cookie, before?: Cookie, after?: string}} Entry */

/** Writes take turns, since each reads and replaces a journal. */
let writing = Promise.resolve();

/** @param {() => Promise<void>} work */
function inTurn(work) {
  const done = writing.then(work);
  writing = done.catch(() => {});
  return done;
}

/** @param {Cookie} cookie */
function keyOf({ name, domain, path, partitionKey }) {
  return JSON.stringify([name, domain, path, partitionKey?.topLevelSite]);
}

/**
 * @param {string} url
 * @param {Cookie} cookie
 */
function isOf(url, { domain, partitionKey }) {
  const site = partitionKey?.topLevelSite;
  const isSent = domain.startsWith('.') ? belongsToPage(url, { domain }) : domain === new URL(url).hostname;
  return isSent && (!site || belongsToPage(url, { domain: new URL(site).hostname }));
}

/**
 * @param {string} url
 * @param {string} storeId
 */
async function cookiesOf(url, storeId) {
  const all = await chrome.cookies.getAll({ storeId, partitionKey: {} });
  return new Map(all.filter((cookie) => isOf(url, cookie)).map((cookie) => [keyOf(cookie), cookie]));
}

/** @param {Command} command */
async function jarOf({ owner, tab, params }) {
  if (!tab) {
    // Such an owner could open the page, or forward a port and open that.
    checkOwnTabs(owner);
    const site = siteOf(params.origin);
    if (!site || !covered(boundsOf(owner).forwardable, site)) checkDestination(owner, params.origin);
    return { url: params.origin, storeId: '0' };
  }
  const { url } = checkPage(owner, tab);
  checkSite(owner, url);
  if (new URL(url).origin !== params.origin) throw new Refusal('stale_ref', 'the tab went to another origin');
  const stores = await chrome.cookies.getAllCookieStores();
  return { url: params.origin, storeId: stores.find(({ tabIds }) => tabIds.includes(tab))?.id ?? '0' };
}

/**
 * Removing is writing an expired twin: chrome.cookies.remove also takes namesakes on other paths.
 * @param {string} origin
 * @param {Cookie} cookie
 * @param {boolean} isWanted
 */
async function put(origin, cookie, isWanted) {
  const { name, value, domain, path, secure, httpOnly, sameSite, storeId, partitionKey } = cookie;
  await chrome.cookies.set({
    url: (secure ? origin.replace(/^http:/, 'https:') : origin) + path,
    domain: domain.startsWith('.') ? domain : undefined,
    expirationDate: isWanted ? cookie.expirationDate : 1,
    ...{ name, value, path, secure, httpOnly, sameSite, storeId, partitionKey },
  });
}

/**
 * Puts back each cookie that is still as it was written.
 * @param {Entry[]} entries
 */
async function putBack(entries) {
  for (const group of Map.groupBy(entries, ({ url, cookie }) => `${url} ${cookie.storeId}`).values()) {
    const now = await cookiesOf(group[0].url, group[0].cookie.storeId);
    const untouched = group.filter(({ cookie, after }) => now.get(keyOf(cookie))?.value === after);
    await Promise.allSettled(untouched.map(({ url, cookie, before }) => put(url, before ?? cookie, !!before)));
  }
}

/**
 * Makes every change or none.
 * @param {Command} command
 */
async function write(command) {
  const { url, storeId } = await jarOf(command);
  /** @type {{journal: string, remove: Cookie[] | null, set: Cookie[] | null}} */
  const { journal: id, remove, set } = command.params;
  const journalKey = `cookies ${command.owner} ${id}`;
  const before = await cookiesOf(url, storeId);
  /** @type {Map<string, Entry>} */
  const changes = new Map();
  for (const given of [...(remove ?? []), ...(set ?? [])]) {
    const cookie = { ...given, storeId };
    if (!isOf(url, cookie)) throw new Refusal('url_forbidden', 'the cookie is not for the host that the tab shows');
    const after = set?.includes(given) ? cookie.value : undefined;
    changes.set(keyOf(cookie), { url, cookie, before: before.get(keyOf(cookie)), after });
  }
  /** @type {Map<string, Entry>} */
  const journal = new Map(await readForRun(journalKey));
  for (const [key, change] of changes) {
    const earlier = journal.get(key);
    const follows = earlier && earlier.after === change.before?.value;
    journal.set(key, follows ? { ...change, before: earlier.before } : change);
  }
  if (journal.size > MAX_JOURNAL_ENTRIES) throw new Refusal('too_large', 'this session has changed too many cookies');
  const entries = [...changes.values()];
  const results = await Promise.allSettled(entries.map(({ cookie, after }) => put(url, cookie, after !== undefined)));
  const refused = entries[results.findIndex(({ status }) => status === 'rejected')];
  if (refused) {
    await putBack(entries);
    throw new Refusal('invalid_params', `Chrome refuses the cookie ${JSON.stringify(refused.cookie.name)}`);
  }
  await writeForRun(journalKey, [...journal]);
}

/** @param {Command} command */
async function undo({ owner, params }) {
  const journalKey = `cookies ${owner} ${params.journal}`;
  await putBack([...new Map(await readForRun(journalKey)).values()]);
  await chrome.storage.session.remove(journalKey);
}

/** @type {Record<string, (command: Command) => unknown>} */
export const jarCommands = {
  'cookies.list': async (command) => {
    const { url, storeId } = await jarOf(command);
    return [...(await cookiesOf(url, storeId)).values()];
  },
  'cookies.write': (command) => inTurn(() => write(command)),
  'cookies.undo': (command) => inTurn(() => undo(command)),
};

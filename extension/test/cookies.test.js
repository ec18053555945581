import assert from 'node:assert/strict';
import { test } from 'node:test';
import { belongsToPage, checkCookieCommand, stripForeignCookies } from '../worker/cookies.js';

const PAGE = 'https://www.app.test/cart';

function shows(method, params) {
  stripForeignCookies(PAGE, method, params);
  return JSON.stringify(params).includes('secret');
}

const sent = (requestId, host) => ({
  requestId,
  headers: { ':authority': host, cookie: 'a=secret' },
  associatedCookies: [{ cookie: { value: 'secret' }, blockedReasons: [] }],
});
const received = (requestId) => ({
  requestId,
  headers: { 'Set-Cookie': 'a=secret' },
  headersText: 'Set-Cookie: a=secret',
  blockedCookies: [{ cookieLine: 'a=secret' }],
});

test("a page's cookies are those of its host and the domains above it", () => {
  const own = [{ url: 'http://www.app.test:81/' }, { domain: 'www.app.test' }, { domain: '.app.test' }];
  const foreign = [
    {},
    { url: 'https://app.test/' },
    { url: 'no URL' },
    { domain: 'pp.test' },
    { domain: 'mail.app.test' },
    { url: PAGE, domain: 'bank.test' },
    { url: 'https://bank.test/', domain: 'app.test' },
  ];
  assert.deepEqual(
    [...own, ...foreign].filter((cookie) => belongsToPage(PAGE, cookie)),
    own,
  );
  assert.equal(belongsToPage('about:blank', { url: 'about:blank' }), false);
});

test('one foreign cookie refuses a whole command', () => {
  for (const [method, params] of Object.entries({
    'Network.getCookies': { urls: [PAGE, 'https://bank.test/'] },
    'Network.setCookies': { cookies: [{ url: PAGE }, { domain: 'bank.test' }] },
    'Network.setCookie': { domain: 'bank.test' },
    'Network.deleteCookies': { name: 'a' },
  })) {
    assert.throws(() => checkCookieCommand(PAGE, method, params), { code: 'url_forbidden' }, method);
  }
});

test("reading with no URLs reads only the page's", () => {
  const params = {};
  checkCookieCommand(PAGE, 'Network.getCookies', params);
  assert.deepEqual(params.urls, [PAGE]);
});

test("a request and its response show cookies only for the page's host", () => {
  for (const [host, isShown] of [
    ['www.app.test:8443', true],
    ['bank.test', false],
  ]) {
    assert.equal(shows('Network.requestWillBeSentExtraInfo', sent(host, host)), isShown);
    assert.equal(shows('Network.responseReceivedExtraInfo', received(host)), isShown);
    const request = { url: `https://${host}/`, headers: { Cookie: 'a=secret' } };
    assert.equal(
      shows('Fetch.requestPaused', { request, responseHeaders: [{ name: 'set-cookie', value: 'a=secret' }] }),
      isShown,
    );
  }
});

test('a redirect to another host hides its response', () => {
  shows('Network.requestWillBeSentExtraInfo', sent('hop', 'www.app.test'));
  shows('Network.requestWillBeSentExtraInfo', sent('hop', 'bank.test'));
  assert.equal(shows('Network.responseReceivedExtraInfo', received('hop')), false);
});

test('cookies that were not sent are hidden', () => {
  const associatedCookies = [{ cookie: { value: 'secret' }, blockedReasons: ['DomainMismatch'] }];
  assert.equal(
    shows('Network.requestWillBeSentExtraInfo', { headers: { Host: 'www.app.test' }, associatedCookies }),
    false,
  );
});

test('other events lose their cookies, and keep their other headers', () => {
  const response = {
    headers: { 'set-cookie': 'a', etag: '1' },
    requestHeaders: { Cookie: 'a' },
    requestHeadersText: 'a',
  };
  stripForeignCookies(PAGE, 'Network.webSocketHandshakeResponseReceived', { response });
  assert.deepEqual(response, { headers: { etag: '1' }, requestHeaders: {} });
});

// Requests, routing and cookies.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';

const { equal, deepEqual, match, ok, rejects } = assert;
const textOf = (page, url) => page.evaluate(async (at) => (await fetch(at)).text(), url);

export const network = {
  async 'request events, headers and bodies'({ page, open }) {
    await open('', { 'set-cookie': 'id=1; HttpOnly' });
    const [request] = await Promise.all([
      page.waitForEvent('requestfinished', (each) => each.url().endsWith('/echo')),
      page.evaluate(`fetch('/echo', {method: 'PUT', body: '{"n":1}'}).then((r) => r.text())`),
    ]);
    deepEqual([request.resourceType(), request.postDataJSON()], ['fetch', { n: 1 }]);
    equal((await request.allHeaders()).cookie, 'id=1');
    equal((await (await request.response()).json()).method, 'PUT');
  },
  async 'a cookie is kept before a page of its site is open'({ page, site }) {
    const context = page.context();
    await context.addCookies([{ name: 'early', value: '1', url: site.origin }]);
    const signIn = site.secure(
      site.serve('/login', 'text/plain', '', { 'set-cookie': `id${process.pid}=2; HttpOnly` }),
    );
    await page.request.get(signIn);
    match((await (await page.request.get(site.secure(`${site.origin}/echo`))).json()).headers.cookie, /id\d+=2/);
    deepEqual(
      (await context.cookies(site.origin)).map(({ name }) => name),
      ['early'],
    );
    equal((await (await page.goto(`${site.origin}/echo`)).json()).headers.cookie, 'early=1');
    match((await (await page.goto(site.secure(`${site.origin}/echo`))).json()).headers.cookie, /id\d+=2/);
  },
  async "a response's size"({ page, site }) {
    const response = await page.goto(
      site.serve('/four', 'text/plain', 'four', { 'content-length': 4, 'set-cookie': 'id=1' }),
    );
    equal((await response.request().sizes()).responseBodySize, 4);
  },
  async 'a folder is uploaded'({ page, open }) {
    mkdirSync('album/more', { recursive: true });
    for (const name of ['a.txt', 'more/b.txt']) writeFileSync(`album/${name}`, name);
    await open(
      `<form><input type=file name=f webkitdirectory onchange="seen = [...files].map((f) => [f.name, f.webkitRelativePath])"></form>`,
    );
    await page.setInputFiles('input', 'album');
    await page.waitForFunction('window.seen');
    deepEqual((await page.evaluate('seen')).sort(), [
      ['a.txt', 'album/a.txt'],
      ['b.txt', 'album/more/b.txt'],
    ]);
    match(await page.evaluate('new Response(new FormData(document.forms[0])).text()'), /filename="album\/more\/b.txt"/);
  },
  async 'a route fulfils, until it is removed'({ page, open }) {
    await page.route('**/api', (route) => route.fulfill({ json: { mocked: true } }));
    await open('');
    equal(await textOf(page, '/api'), '{"mocked":true}');
    await page.unroute('**/api');
    equal(await textOf(page, '/api'), 'missing');
  },
  async 'a route makes up a whole site'({ page }) {
    await page.route('https://made-up.test/**', (route) =>
      route.fulfill({ contentType: 'text/html', body: '<p>made' }),
    );
    await page.goto('https://made-up.test/');
    equal(await page.textContent('p'), 'made');
  },
  async 'a route aborts'({ page, open }) {
    await open('');
    await page.route('**/echo', (route) => route.abort('accessdenied'));
    const [failed] = await Promise.all([page.waitForEvent('requestfailed'), rejects(textOf(page, '/echo'))]);
    match(failed.failure().errorText, /ERR_ACCESS_DENIED/);
  },
  async 'a route changes a request'({ page, site, open }) {
    await open('');
    await page.route('**/old', (route) =>
      route.continue({ url: `${site.origin}/echo`, method: 'POST', postData: 'new', headers: { 'x-added': '1' } }),
    );
    const { method, body, headers } = JSON.parse(await textOf(page, '/old'));
    deepEqual([method, body, headers['x-added']], ['POST', 'new', '1']);
  },
  async 'a route that continues keeps the cookies'({ page, open }) {
    await page.route('**', (route) => route.continue({ headers: route.request().headers() }));
    await open('', { 'set-cookie': 'kept=1; HttpOnly' });
    equal(JSON.parse(await textOf(page, '/echo')).headers.cookie, 'kept=1');
  },
  async 'a route of the context reaches frames and workers'({ page, site, open }) {
    await page.context().route('**/api', (route) => route.fulfill({ body: 'routed' }));
    site.serve('/w.js', 'text/javascript', `fetch('/api').then((r) => r.text()).then((text) => postMessage(text))`);
    const inner = site.page(`<script>early = fetch('/api').then((r) => r.text())</script>`);
    await open(`<iframe src="${site.crossSite(inner)}"></iframe>`);
    equal(await page.frames()[1].evaluate('early'), 'routed');
    equal(await page.evaluate(`new Promise((done) => new Worker('/w.js').onmessage = (e) => done(e.data))`), 'routed');
    await page.context().unrouteAll();
  },
  async 'extra headers and going offline'({ page, open }) {
    await page.setExtraHTTPHeaders({ 'x-extra': 'on' });
    await open('');
    equal(JSON.parse(await textOf(page, '/echo')).headers['x-extra'], 'on');
    await page.context().setOffline(true);
    await rejects(textOf(page, '/echo'), /Failed to fetch/).finally(() => page.context().setOffline(false));
    ok(await textOf(page, '/echo'));
  },
  async 'WebSocket frames'({ page, site, open }) {
    site.server.on('upgrade', (request, socket) => {
      const key = `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
      const accept = createHash('sha1').update(key).digest('base64');
      socket.write(
        `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
      );
      socket.end(Buffer.from('\x81\x02hi', 'latin1')).on('error', () => {});
      socket.resume();
    });
    const frame = new Promise((resolve) => page.on('websocket', (socket) => socket.on('framereceived', resolve)));
    await open(`<script>new WebSocket('ws://' + location.host)</script>`);
    equal((await frame).payload, 'hi');
  },
  async 'cookies are read, set and cleared'({ page, site, open }) {
    const context = page.context();
    await open('', { 'set-cookie': ['served=1; HttpOnly', 'deep=2; Path=/deep'] });
    await context.addCookies([{ name: 'added', value: '3', url: site.origin }]);
    equal(await page.evaluate('document.cookie'), 'added=3');
    const names = async () => (await context.cookies(`${site.origin}/deep`)).map(({ name }) => name).sort();
    deepEqual(await names(), ['added', 'deep', 'served']);
    await context.clearCookies({ name: 'added' });
    deepEqual(await names(), ['deep', 'served']);
    await context.clearCookies();
    deepEqual(await names(), []);
  },
  async 'the fields of a cookie'({ page, site, open }) {
    await open('');
    const [domain, expires] = [`.${new URL(site.origin).hostname}`, Math.round(Date.now() / 1000) + 3600];
    const cookie = {
      name: 'a',
      value: 'b',
      domain,
      path: '/in',
      expires,
      httpOnly: true,
      secure: true,
      sameSite: 'Strict',
    };
    await page.context().addCookies([cookie]);
    deepEqual(await page.context().cookies(`https://${domain.slice(1)}/in`), [cookie]);
  },
};

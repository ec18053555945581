import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import puppeteer, { KnownDevices } from 'puppeteer-core';
import { digest, endpoint, next, pngSize, run, TIMEOUT_MS } from './runner.mjs';

const { equal, deepEqual, match, ok, rejects } = assert;
const browser = await puppeteer.connect({ browserWSEndpoint: endpoint });
const button = '<button onclick="this.textContent = event.isTrusted">Go</button>';
const textOf = (within, selector) => within.$eval(selector, (element) => element.textContent);

const scenarios = {
  async 'the browser and its targets'({ page, open }) {
    await open('<title>Listed</title>');
    ok((await browser.pages()).includes(page));
    equal((await browser.waitForTarget((target) => target.url() === page.url())).type(), 'page');
    return [(await browser.version()).split('.')[0], await browser.userAgent()];
  },
  async navigation({ page, site, open }) {
    const second = site.crossSite(site.page('<title>2</title>'));
    equal((await open(`<title>1</title><a href="${second}">Next</a>`)).status(), 200);
    await Promise.all([page.waitForNavigation(), page.click('a')]);
    equal(await page.title(), '2');
    await page.goBack();
    equal(await page.title(), '1');
    match(await (await page.reload()).text(), /Next/);
  },
  async 'locators and typing'({ page, open }) {
    await open(`<input aria-label=Name><select><option>a<option>b</select>${button}`);
    await page.locator('::-p-aria(Name)').fill('Zoë');
    await page.type('input', '!');
    deepEqual(await page.select('select', 'b'), ['b']);
    await page.locator('::-p-text(Go)').click();
    deepEqual([await page.$eval('input', (input) => input.value), await textOf(page, 'button')], ['Zoë!', 'true']);
  },
  async 'evaluate, handles and waiting'({ page, open }) {
    await open(`<script>setTimeout(() => document.body.innerHTML = '<p>late', 30)</script><body>`);
    const late = await page.waitForSelector('p');
    equal(await page.evaluate((p, end) => p.textContent + end, late, '!'), 'late!');
    await rejects(page.evaluate('missing()'), /missing is not defined/);
  },
  async 'bindings and scripts for new documents'({ page, open }) {
    await page.exposeFunction('twice', (n) => 2 * n);
    const { identifier } = await page.evaluateOnNewDocument('window.early = 4');
    await open('');
    equal(await page.evaluate('twice(early)'), 8);
    await page.removeScriptToEvaluateOnNewDocument(identifier);
    await open('');
    equal(await page.evaluate('typeof early'), 'undefined');
  },
  async 'a frame of another site'({ page, site, open }) {
    const url = site.crossSite(site.page(`<input>${button}`));
    await open(`<iframe src="${url}"></iframe>`);
    const frame = await page.waitForFrame(url);
    await frame.type('input', 'inside');
    equal(await frame.$eval('input', (input) => input.value), 'inside');
    equal(await (await page.$('iframe')).contentFrame(), frame);
  },
  async 'a popup'({ page, site, open }) {
    await open(`<button onclick="window.open('${site.page('<p>popped')}')">Open</button>`);
    const [popup] = await Promise.all([next(page, 'popup'), page.click('button')]);
    await popup.waitForSelector('p');
    equal(await textOf(popup, 'p'), 'popped');
    await popup.close();
  },
  async 'a worker'({ page, site, open }) {
    site.serve('/worker.js', 'text/javascript', 'self.answer = 42; postMessage(0)');
    const created = next(page, 'workercreated');
    await open(
      `<script>ready = new Promise((done) => (w = new Worker('/worker.js')).onmessage = () => done())</script>`,
    );
    await page.evaluate('ready');
    equal(await (await created).evaluate('answer'), 42);
  },
  async 'a prompt'({ page }) {
    page.once('dialog', (dialog) => dialog.accept(`${dialog.message()} typed`));
    equal(await page.evaluate(`prompt('asked')`), 'asked typed');
  },
  async 'request interception'({ page, open }) {
    await page.setRequestInterception(true);
    page.on('request', (request) => {
      if (request.url().endsWith('/api')) return request.respond({ body: 'mocked' });
      return request.url().endsWith('/ad') ? request.abort() : request.continue();
    });
    await open('');
    equal(await page.evaluate(`fetch('/api').then((r) => r.text())`), 'mocked');
    await rejects(page.evaluate(`fetch('/ad')`), /Failed to fetch/);
  },
  async 'HTTP authentication'({ page, site }) {
    const url = site.handle('/private', ({ headers }, response) =>
      response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic' }).end(headers.authorization),
    );
    await page.authenticate({ username: 'a', password: 'b' });
    equal(await (await page.goto(url)).text(), `Basic ${btoa('a:b')}`);
  },
  async cookies({ page, open }) {
    await open('', { 'set-cookie': 'served=1; HttpOnly' });
    const domain = new URL(page.url()).hostname;
    await browser.setCookie({ name: 'added', value: '2', domain });
    const mine = async () => (await browser.cookies()).filter((cookie) => cookie.domain === domain);
    deepEqual((await mine()).map(({ name }) => name).sort(), ['added', 'served']);
    await browser.deleteCookie(...(await mine()));
    deepEqual(await page.cookies(), []);
  },
  async 'a phone in another time zone'({ page, open }) {
    await page.emulate(KnownDevices['Pixel 5']);
    await page.emulateTimezone('Asia/Tokyo');
    await open(`<meta name=viewport content="width=device-width">${button}`);
    await page.tap('button');
    await page.waitForSelector('::-p-text(true)');
    deepEqual(await page.evaluate('[innerWidth, new Date(0).getHours(), /Pixel 5/.test(navigator.userAgent)]'), [
      393,
      9,
      true,
    ]);
  },
  async 'a screenshot and a PDF'({ page, open }) {
    await open('<body style="margin:0;height:900px;background:linear-gradient(red 50%,blue 50%)">');
    const shot = await page.screenshot({ fullPage: true });
    equal(pngSize(shot)[1], 900);
    match(Buffer.from(await page.pdf()).toString('latin1'), /^%PDF-.*%%EOF\s*$/s);
    return digest(shot);
  },
  async 'upload to an input, in a frame and through a chooser'({ page, site, open }) {
    const input = '<input id=f type=file onchange="changes++"><script>changes = 0</script>';
    await open(`${input}<iframe src="${site.crossSite(site.page(input))}"></iframe>`);
    writeFileSync('up.txt', 'uploaded');
    for (const frame of page.frames()) {
      await (await frame.$('input')).uploadFile('up.txt');
      await frame.waitForFunction('changes === 1');
      deepEqual(await frame.evaluate('Promise.all([f.files[0].name, f.files[0].type, f.files[0].text()])'), [
        'up.txt',
        'text/plain',
        'uploaded',
      ]);
    }
    writeFileSync('chosen.txt', 'chosen');
    const [chooser] = await Promise.all([page.waitForFileChooser(), page.click('input')]);
    await chooser.accept(['chosen.txt']);
    equal(await page.evaluate('f.files[0].text()'), 'chosen');
  },
  async 'a download'({ page, site, open }) {
    site.serve('/file', 'text/csv', 'a,b', { 'content-disposition': 'attachment; filename=table.csv' });
    await open('<a href=/file>Get</a>');
    const session = await browser.target().createCDPSession();
    await session.send('Browser.setDownloadBehavior', {
      behavior: 'allow',
      downloadPath: resolve('got'),
      eventsEnabled: true,
    });
    const ended = new Promise((done) =>
      session.on('Browser.downloadProgress', (e) => e.state !== 'inProgress' && done(e)),
    );
    await page.click('a');
    const { state, filePath } = await ended;
    deepEqual([state, filePath, readFileSync(filePath, 'utf8')], ['completed', resolve('got/table.csv'), 'a,b']);
  },
  async 'console, metrics and the accessibility tree'({ page, open }) {
    const logged = next(page, 'console');
    await open(`<title>Tree</title><h1>Head</h1>${button}<script>console.log('hello', 1)</script>`);
    equal((await logged).text(), 'hello 1');
    ok((await page.metrics()).Nodes > 0);
    const { children } = await page.accessibility.snapshot();
    deepEqual(
      children.map(({ role, name }) => `${role} ${name}`),
      ['heading Head', 'button Go'],
    );
  },
  async 'a debugger statement and a step'({ page, open }) {
    await open('<script>function f() {\ndebugger;\nreturn 5 }</script>');
    const session = await page.createCDPSession();
    await session.send('Debugger.enable');
    const paused = next(session, 'Debugger.paused');
    const value = page.evaluate('f()');
    await paused;
    const [stepped] = await Promise.all([next(session, 'Debugger.paused'), session.send('Debugger.stepOver')]);
    await session.detach();
    deepEqual([stepped.callFrames[0].location.lineNumber, await value], [2, 5]);
  },
  async 'a second connection finds the page as it is'({ page, site, open }) {
    await open(`<iframe src="${site.crossSite(site.page('<p>framed'))}"></iframe><script>state = 3</script>`);
    const second = await puppeteer.connect({ browserWSEndpoint: endpoint, defaultViewport: null });
    const same = await (await second.waitForTarget((target) => target.url() === page.url())).page();
    equal(await same.evaluate('++state'), 4);
    equal(await textOf(await same.waitForFrame((frame) => frame.url().includes('other-')), 'p'), 'framed');
    await second.disconnect();
    equal(await page.evaluate('state'), 4);
  },
};

await run(scenarios, async () => {
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  return page;
});
await browser.disconnect();

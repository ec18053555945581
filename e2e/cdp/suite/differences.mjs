// What docs/cdp.md lists as different. Each scenario returns what it saw, or the first line of its error.

import { chromium } from 'playwright-core';
import { endpoint, run, TIMEOUT_MS } from './runner.mjs';

const browser = await chromium.connectOverCDP(endpoint);
const [context] = browser.contexts();
context.setDefaultTimeout(TIMEOUT_MS);

const attempt = (promise) =>
  promise.then(
    () => 'works',
    (error) => error.message.split('\n')[0],
  );

const scenarios = {
  'a new context': () => attempt(browser.newContext().then((made) => made.close())),
  permissions: () => attempt(context.grantPermissions(['geolocation'])),
  'a data URL': ({ page }) => attempt(page.goto('data:text/html,x')),
  'JavaScript coverage': ({ page }) => attempt(page.coverage.startJSCoverage()),
  'a browser trace': ({ page }) => attempt(browser.startTracing(page).then(() => browser.stopTracing())),
  'a large result': ({ page }) =>
    page.evaluate(`'x'.repeat(33 << 20)`).then(
      () => 'whole',
      (error) => error.message,
    ),
  'half a surrogate pair': ({ page }) => page.evaluate('"\\ud83d"').then(escape),
  async "a popup's first request"({ page, site, open }) {
    const url = site.page('<p>served');
    await context.route(url, (route) => route.fulfill({ contentType: 'text/html', body: '<p>routed' }));
    await open(`<a target=_blank href="${url}">Open</a>`);
    const [popup] = await Promise.all([context.waitForEvent('page'), page.click('a')]);
    return popup.textContent('p').finally(() => Promise.all([popup.close(), context.unrouteAll()]));
  },
  async 'a service worker'({ page, site }) {
    site.serve('/sw.js', 'text/javascript', '');
    await page.goto(site.secure(site.page('')));
    await page.evaluate(`navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready)`);
    const { targetInfos } = await (await browser.newBrowserCDPSession()).send('Target.getTargets');
    return targetInfos.some(({ url }) => url.endsWith('/sw.js')) ? 'listed' : 'hidden';
  },
};
await run(scenarios, () => context.newPage());
await browser.close();

// tabwire cdp -- node evaluate.mjs URL SCRIPT

import { chromium } from 'playwright-core';

const browser = await chromium.connectOverCDP(process.env.TABWIRE_CDP_URL);
const page = await browser.contexts()[0].newPage();
// A route of its own must not undo the way to the API.
await page.route('**/name', (route) => route.continue({ headers: route.request().headers() }));
await page.goto(process.argv[2]);
console.log(await page.evaluate(process.argv[3]));
await browser.close();

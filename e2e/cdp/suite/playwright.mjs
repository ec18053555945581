import { chromium } from 'playwright-core';
import { browsing } from './playwright-browsing.mjs';
import { network } from './playwright-network.mjs';
import { pages } from './playwright-pages.mjs';
import { endpoint, run, TIMEOUT_MS } from './runner.mjs';

const browser = await chromium.connectOverCDP(endpoint);
const [context] = browser.contexts();
context.setDefaultTimeout(TIMEOUT_MS);
await run({ ...pages, ...browsing, ...network }, () => context.newPage());
await browser.close();

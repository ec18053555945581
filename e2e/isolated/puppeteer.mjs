// What Chrome denies an extension, with a browser that Puppeteer believes it has launched: node puppeteer.mjs PAGE_URL

import assert from 'node:assert/strict';
import puppeteer from 'puppeteer-core';

const [url] = process.argv.slice(2);
for (const pipe of [true, false]) {
  const browser = await puppeteer.launch({
    executablePath: process.env.PUPPETEER_EXECUTABLE_PATH,
    pipe,
    timeout: 90_000,
  });
  const page = await (await browser.createBrowserContext()).newPage();
  if (pipe) {
    await Promise.all([page.coverage.startJSCoverage(), page.tracing.start()]);
    await page.goto(url);
    assert.match(Buffer.from(await page.tracing.stop()).toString(), /firstContentfulPaint|navigationStart/);
    assert.equal((await page.coverage.stopJSCoverage()).length, 1);
    const session = await page.createCDPSession();
    const chunks = [];
    session.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => chunks.push(chunk));
    await session.send('HeapProfiler.takeHeapSnapshot');
    assert.ok(JSON.parse(chunks.join('')).snapshot.node_count > 1000);
    await assert.rejects(page.evaluate(`'x'.repeat(40 << 20)`), /too_large/);
  }
  await page.goto('data:text/html,<title>Data</title>');
  assert.equal(await page.title(), 'Data');
  await browser.close();
}

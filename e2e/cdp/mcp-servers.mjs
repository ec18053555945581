// Navigates, takes a snapshot and clicks with another project's MCP server:
// tabwire cdp -- node mcp-servers.mjs playwright|devtools|devtools-isolated PAGE_URL

import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const [kind, url] = process.argv.slice(2);
const client = new Client({ name: 'test', version: '1' });

async function start(name, ...args) {
  const program = fileURLToPath(new URL(`../../node_modules/.bin/${name}`, import.meta.url));
  const env = {
    ...process.env,
    HOME: process.cwd(),
    CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1',
    CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1',
  };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [program, ...args], env }));
}

async function call(name, args = {}) {
  const { content, isError } = await client.callTool({ name, arguments: args });
  const text = content.map((part) => part.text).join('\n');
  assert.ok(!isError, `${name}: ${text}`);
  return text;
}

if (kind === 'playwright') {
  // It finds the URL in its environment.
  await start('playwright-mcp', '--timeout-action', '45000');
  await call('browser_navigate', { url });
  const [, target] = (await call('browser_snapshot')).match(/button "Press".*\[ref=(\w+)\]/);
  await call('browser_click', { target });
  assert.match(await call('browser_snapshot'), /Pressed/);
} else {
  const quiet = ['--no-usage-statistics', '--no-performance-crux'];
  await start('chrome-devtools-mcp', '--wsEndpoint', process.env.TABWIRE_CDP_URL, ...quiet);
  const pageId = Number((await call('list_pages')).match(/^(\d+): about:blank/m)[1]);
  await call('navigate_page', { pageId, type: 'url', url, timeout: 45000 });
  const [, uid] = (await call('take_snapshot', { pageId })).match(/uid=(\S+) button "Press"/);
  await call('click', { pageId, uid });
  assert.match(await call('take_snapshot', { pageId }), /Pressed/);
  const evaluate = (source) => call('evaluate_script', { pageId, function: source });
  await call('emulate', { pageId, networkConditions: 'Offline', colorScheme: 'dark' });
  assert.match(
    await evaluate(`() => [navigator.onLine, matchMedia('(prefers-color-scheme: dark)').matches].join()`),
    /false,true/,
  );
  await call('emulate', { pageId });
  assert.match(await evaluate('() => navigator.onLine'), /true/);
  if (kind === 'devtools-isolated') {
    await call('performance_start_trace', { pageId, reload: false, autoStop: false });
    await call('navigate_page', { pageId, type: 'reload', timeout: 45000 });
    assert.match(await call('performance_stop_trace', { pageId }), /LCP/);
    assert.match(await call('lighthouse_audit', { pageId, mode: 'snapshot' }), /Accessibility/);
    assert.match(await call('new_page', { url, isolatedContext: 'seller' }), /isolatedContext=seller/);
  }
}
await client.close();

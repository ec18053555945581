// Runs scenarios against the browser at TABWIRE_CDP_URL, and prints a line of JSON for each.
// A scenario asserts what it expects, and may return more for the two runs to be compared by.
// SCENARIO, a regular expression, picks some by name. DOMAIN ends the names of the sites.

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

export const TIMEOUT_MS = Number(process.env.TIMEOUT_MS ?? 45000);
export const endpoint = process.env.TABWIRE_CDP_URL;

export const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
export const pngSize = (png) => [Buffer.from(png).readUInt32BE(16), Buffer.from(png).readUInt32BE(20)];
export const next = (emitter, event) => new Promise((resolve) => emitter.once(event, resolve));

// Each scenario has a host of its own, and so its own cookies and storage.
async function startSite(name) {
  const handlers = new Map();
  const server = createServer((request, response) => {
    const handle = handlers.get(request.url.split('?')[0]);
    if (handle) handle(request, response);
    else response.writeHead(404, { 'content-type': 'text/plain' }).end('missing');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `${name}.${process.env.DOMAIN ?? 'test'}`;
  const origin = `http://${host}:${server.address().port}`;
  const handle = (path, handler) => {
    handlers.set(path, handler);
    return origin + path;
  };
  const serve = (path, type, body, headers = {}) =>
    handle(path, (_, response) => response.writeHead(200, { 'content-type': type, ...headers }).end(body));
  handle('/echo', async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ method: request.method, headers: request.headers, body }));
  });
  return {
    server,
    origin,
    handle,
    serve,
    page: (html, headers) =>
      serve(`/page${handlers.size}`, 'text/html; charset=utf-8', `<!doctype html>${html}`, headers),
    crossSite: (url) => url.replace(host, `other-${host}`),
    secure: (url) => url.replace(host, 'localhost'),
  };
}

export async function run(scenarios, newPage) {
  const wanted = new RegExp(process.env.SCENARIO ?? '');
  for (const [number, [name, scenario]] of Object.entries(scenarios).entries()) {
    if (!wanted.test(name)) continue;
    const site = await startSite(`p${process.pid}s${number}`);
    const outcome = { name };
    const started = performance.now();
    const late = once(AbortSignal.timeout(TIMEOUT_MS + 1000), 'abort').then(() => {
      throw new Error('the scenario did not finish');
    });
    const play = async () => {
      const page = await newPage();
      try {
        outcome.result = await scenario({ page, site, open: (html, headers) => page.goto(site.page(html, headers)) });
      } finally {
        if (!page.isClosed()) await page.close();
      }
    };
    await Promise.race([play(), late]).catch((error) => {
      outcome.error = error.stack;
    });
    site.server.close().closeAllConnections();
    console.log(JSON.stringify({ ...outcome, ms: Math.round(performance.now() - started) }));
  }
}

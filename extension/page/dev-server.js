// Which dev server serves the page, and the error that it lays over it.

import { attr, queryIn, shadowRootOf } from './dom.js';
import { clip } from './strings.js';

/** What gives each away, the element that it adds to the page, and the parts of that which tell the error. */
const DEV_SERVERS = [
  {
    name: 'Vite',
    sign: 'script[src*="/@vite/client"]',
    host: 'vite-error-overlay',
    parts: '.message-body,.file',
  },
  { name: 'Next.js', sign: 'nextjs-portal', host: 'nextjs-portal', parts: '[data-nextjs-dialog]' },
  {
    name: 'webpack',
    sign: 'script[src*="webpack-dev-server"]',
    host: '#webpack-dev-server-client-overlay,#react-refresh-overlay',
    parts: 'body',
  },
];

const HOSTS = DEV_SERVERS.map(({ host }) => host).join();
const MAX_TEXT_LENGTH = 4000;

/** @returns {{server: string, host: Element, parts: Element[]} | undefined} */
export function errorOverlay() {
  for (const host of queryIn(document, HOSTS)) {
    const { name, parts } = DEV_SERVERS.find((server) => host.matches(server.host)) ?? DEV_SERVERS[0];
    const root = host instanceof HTMLIFrameElement ? host.contentDocument : shadowRootOf(host);
    const shown = [...(root?.querySelectorAll(parts) ?? [])].filter((part) => part.checkVisibility());
    // Vite adds its element only for an error, whatever another version may have put in it.
    if (shown.length === 0 && name === 'Vite') shown.push(...(root?.querySelectorAll(':not(style,* *)') ?? []));
    if (shown.length > 0) return { server: name, host, parts: shown };
  }
  return undefined;
}

/**
 * @returns {{name: string, overlay: string, base: string}} `base` is the URL path at which the project's root is served.
 */
export function devServer() {
  const shown = errorOverlay();
  const server = DEV_SERVERS.find(({ sign }) => queryIn(document, sign).length > 0);
  const client = queryIn(document, DEV_SERVERS[0].sign)[0];
  const text = shown?.parts.map((part) => /** @type {HTMLElement} */ (part).innerText).join('\n') ?? '';
  return {
    name: shown?.server ?? server?.name ?? '',
    overlay: clip(text, MAX_TEXT_LENGTH),
    base: client ? new URL('..', new URL(attr(client, 'src') ?? '', document.baseURI)).pathname : '/',
  };
}

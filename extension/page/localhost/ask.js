/**
 * Runs in the page's own world, on localhost alone. Before the page opens what Chrome lets no debugger pause,
 * it has the port forwarded, and uses the port that leads to the same server.
 * @param {string} question The name of the events that answer.js takes and sends.
 */
export function askBeforeConnecting(question) {
  const LOCALHOST = /^(http|ws)s?:\/\/(([\w-]+\.)*localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])([:/]|$)/;
  const installed = Symbol.for(question);
  if (!LOCALHOST.test(origin) || installed in globalThis) return;
  Object.defineProperty(globalThis, installed, { value: true });

  /** @param {URL} url */
  const portOf = (url) => url.port || (url.protocol.endsWith('s:') ? '443' : '80');
  const ownPort = portOf(new URL(origin));
  const ports = new Map([[ownPort, ownPort]]);
  let asked = '';
  addEventListener(`${question}answer`, (event) => {
    const answer = /** @type {CustomEvent} */ (event).detail;
    if (/^\d+$/.test(answer)) ports.set(asked, answer);
  });

  /** @param {any} address Returned as it is, unless its port has moved. */
  function routed(address) {
    const url = URL.canParse(address, origin) && new URL(address, origin);
    if (!url || !LOCALHOST.test(url.href)) return address;
    asked = portOf(url);
    if (!ports.has(asked)) dispatchEvent(new CustomEvent(question, { detail: asked }));
    const port = ports.get(asked) ?? asked;
    return port === asked ? address : Object.assign(url, { port }).href;
  }

  /**
   * @param {any} holder
   * @param {string} name
   * @param {number} at Which argument is the URL.
   */
  function route(holder, name, at) {
    /** @param {unknown[]} args */
    const withRoute = (args) => args.map((arg, i) => (i === at ? routed(arg) : arg));
    if (!holder[name]) return;
    holder[name] = new Proxy(holder[name], {
      apply: (original, self, args) => Reflect.apply(original, self, withRoute(args)),
      construct: (original, args, target) => Reflect.construct(original, withRoute(args), target),
    });
  }

  route(globalThis, 'WebSocket', 0);
  if (!globalThis.document) return;

  // A new tab sends its first request before any debugger has it.
  route(globalThis, 'open', 0);
  const routeLink = (/** @type {Event} */ event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.target && routed(link.href) !== link.href) link.href = routed(link.href);
  };
  addEventListener('click', routeLink, true);

  // What a service worker passes on is no longer the tab's request.
  function routeRequests() {
    route(globalThis, 'EventSource', 0);
    route(XMLHttpRequest.prototype, 'open', 1);
    route(globalThis, 'Request', 0);
    route(globalThis, 'fetch', 0);
  }
  if (navigator.serviceWorker?.controller) routeRequests();
  else navigator.serviceWorker?.addEventListener('controllerchange', routeRequests, { once: true });
}

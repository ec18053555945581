// The page's half of popups.js. It is copied alone into the page's own world, so it may use nothing outside itself.

/**
 * @param {string} bindingName
 * @param {{origin: string, name: string}} [opener] Set in a tab that was opened for a page which keeps a handle on it.
 */
export function hookPopups(bindingName, opener) {
  /** @type {any} */
  const global = window;
  const binding = global[bindingName];
  delete global[bindingName];
  if (!binding) return;
  const { parse, stringify } = JSON;
  // A page may well declare variables of these names.
  const { origin } = global;
  /** @param {object} message */
  const tell = (message) => binding(stringify(message));
  const entrance = Symbol.for(bindingName);
  if (global[entrance]) return global[entrance]({ type: 'rebind', tell });

  let send = tell;
  let isQuiet = false;
  /** @typedef {{handle: any, url: string, name: string, closed: boolean}} Peer */
  /** @type {Map<string, Peer>} */
  const peers = new Map();
  /** @type {Map<string, Window | null>} Those that Chrome opened, by name. */
  const realPopups = new Map();

  /** A sandbox may forbid popups, and only frames of the page's own origin can see whether they have one. */
  const isUnconfined = () => {
    try {
      for (let frame = global; frame !== top; frame = frame.parent) {
        if (frame.frameElement.hasAttribute('sandbox')) return false;
      }
      return origin !== 'null';
    } catch {
      return false;
    }
  };

  /**
   * @param {unknown} address
   * @returns {string | undefined} Its URL, if this is a tab to open in the background.
   */
  const diverted = (address) => {
    if (!isQuiet || !navigator.userActivation.isActive || !address || !isUnconfined()) return undefined;
    const url = URL.canParse(`${address}`, document.baseURI) ? new URL(`${address}`, document.baseURI).href : '';
    return /^https?:/.test(url) ? url : undefined;
  };

  /**
   * Stands in for another tab's window, with what a window of another origin offers.
   * @param {string} id
   * @param {string} url
   * @param {string} name
   */
  const addPeer = (id, url, name) => {
    /** @type {Peer} */
    const peer = { handle: undefined, url, name, closed: false };
    /** @param {string} property */
    const refuse = (property) => {
      const advice = 'run `tabwire tabs activate` on the opener, and open it again';
      throw new DOMException(`"${property}" of a window that opened in the background: ${advice}`, 'SecurityError');
    };
    /** @param {unknown} to */
    const go = (to) => send({ type: 'navigate', id, url: new URL(`${to}`, document.baseURI).href });
    const location = new Proxy(/** @type {any} */ ({ assign: go, replace: go }), {
      get(own, key) {
        if (Object.hasOwn(own, key)) return own[key];
        if (typeof key !== 'string' || key === 'then') return undefined;
        if (!peer.url) throw new DOMException('Blocked from reading the location of another origin', 'SecurityError');
        const value = Reflect.get(new URL(peer.url), key);
        return typeof value === 'function' ? value.bind(new URL(peer.url)) : value;
      },
      set(_, key, to) {
        if (key === 'href') go(to);
        else refuse(`location.${String(key)}`);
        return true;
      },
    });
    /** @type {Record<string | symbol, unknown>} */
    const offered = {
      location,
      focus() {},
      blur() {},
      close() {
        peer.closed ||= id !== 'opener';
        send({ type: 'close', id });
      },
      postMessage(/** @type {unknown} */ data, /** @type {any} */ to = '/') {
        const target = typeof to === 'object' ? (to.targetOrigin ?? '/') : to;
        const wanted = target === '*' ? '*' : target === '/' ? origin : new URL(target).origin;
        send({ type: 'message', id, data: stringify(data), origin: wanted });
      },
    };
    peer.handle = new Proxy(offered, {
      get(_, key) {
        if (key === 'closed') return peer.closed;
        if (key === 'opener') return id === 'opener' ? null : window;
        if (key === 'window' || key === 'self' || key === 'top' || key === 'parent') return peer.handle;
        if (key === 'name') return peer.name;
        return key in offered || typeof key !== 'string' || key === 'then' ? offered[key] : refuse(key);
      },
      set(_, key, value) {
        if (key === 'location') go(value);
        else if (key === 'opener') send({ type: 'disown', id });
        else refuse(String(key));
        return true;
      },
    });
    peers.set(id, peer);
    return peer;
  };

  /**
   * @param {Document | ShadowRoot} root
   * @param {string} name A frame of another origin is known by its element's.
   * @returns {boolean}
   */
  const holdsFrame = (root, name) =>
    ('defaultView' in root && root.defaultView?.name === name) ||
    [...root.querySelectorAll('*')].some((/** @type {any} */ element) => {
      const inner = element.contentDocument ?? element.shadowRoot;
      return inner?.querySelectorAll ? holdsFrame(inner, name) : element.contentWindow && element.name === name;
    });

  /** @param {string} name */
  const namesAFrame = (name) =>
    /^_(self|parent|top)$/i.test(name) || (name !== '_blank' && holdsFrame(global.top.document, name));

  const hookedOpen = new Proxy(global.open, {
    apply(open, self, args) {
      const [url, name, features] = [diverted(args[0]), `${args[1] || '_blank'}`, `${args[2] ?? ''}`];
      if (!url || realPopups.get(name)?.closed === false || namesAFrame(name)) {
        const opened = Reflect.apply(open, self, args);
        if (name !== '_blank') realPopups.set(name, opened);
        return opened;
      }
      const hasReferrer = !/\bnoreferrer\b/i.test(features);
      if (!hasReferrer || /\bnoopener\b/i.test(features)) {
        send({ type: 'open', url, hasReferrer });
        return null;
      }
      const named = [...peers].find(([id, peer]) => id !== 'opener' && name === peer.name && !peer.closed)?.[1];
      if (named) {
        named.handle.location = url;
        return named.handle;
      }
      const id = `${Math.random()}`;
      const peer = addPeer(id, 'about:blank', name === '_blank' ? '' : name);
      send({ type: 'open', id, url, name: peer.name, hasReferrer });
      return peer.handle;
    },
  });
  global.open = hookedOpen;
  // An inline handler's bare `open` is the document's, which with three arguments is the window's.
  Document.prototype.open = new Proxy(Document.prototype.open, {
    apply: (open, self, args) =>
      self === document && args.length > 2 ? Reflect.apply(hookedOpen, window, args) : Reflect.apply(open, self, args),
  });

  /**
   * @param {Event} event
   * @param {Element} element A link or a form.
   * @param {string} address
   * @param {boolean} isForced
   * @param {string | null} [target]
   */
  const follow = (event, element, address, isForced, target) => {
    target ??= element.getAttribute('target') ?? document.querySelector('base[target]')?.getAttribute('target');
    const url = diverted(address);
    // Only Chrome knows every frame and tab that another name may mean.
    if (!url || event.defaultPrevented || !(isForced || target?.toLowerCase() === '_blank')) return;
    event.preventDefault();
    const rel = (element.getAttribute('rel') ?? '').toLowerCase().split(/\s+/);
    if (!rel.includes('opener')) rel.push('noopener');
    if (element.getAttribute('referrerpolicy') === 'no-referrer') rel.push('noreferrer');
    hookedOpen(url, '_blank', `${rel}`);
  };

  /** @param {MouseEvent} event */
  const followLink = (event) => {
    const link = event.composedPath().find((node) => node instanceof Element && node.matches('a[href], area[href]'));
    if (!(link instanceof Element) || link.hasAttribute('download') || event.button > 1) return;
    const isForced = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
    follow(event, link, link.getAttribute('href') ?? '', isForced);
  };

  /** @param {SubmitEvent} event */
  const followForm = (event) => {
    const { target: form, submitter } = event;
    if (!(form instanceof HTMLFormElement)) return;
    /** @param {string} name */
    const setting = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
    const action = diverted(setting('action') || document.URL);
    if (!action || /^(post|dialog)$/i.test(setting('method') ?? '')) return;
    const url = new URL(action);
    const fields = [...new FormData(form, submitter)].map(([key, value]) => [key, Object(value).name ?? value]);
    url.search = `${new URLSearchParams(fields)}`.replace(/%0D%0A|%0D|%0A/g, '%0D%0A');
    follow(event, form, url.href, false, setting('target'));
  };

  // A link that is not in the page tells the window of no click.
  global.HTMLElement.prototype.click = new Proxy(HTMLElement.prototype.click, {
    apply(click, self, args) {
      if (isQuiet && self instanceof HTMLAnchorElement && !self.isConnected)
        self.addEventListener('click', followLink, { once: true });
      return Reflect.apply(click, self, args);
    },
  });

  // Each stands in for an event's default action, so it runs after the last of the page's listeners.
  for (const [type, act] of Object.entries({ click: followLink, auxclick: followLink, submit: followForm })) {
    /** @param {Event} first */
    const awaitEnd = (first) => {
      if (!isQuiet) return;
      const over = new AbortController();
      setTimeout(() => over.abort());
      /** @param {any} event */
      const atNode = (event) => event === first && (event.cancelBubble || event.currentTarget === window) && act(event);
      for (const node of first.composedPath()) node.addEventListener(type, atNode, { signal: over.signal });
    };
    addEventListener(type, awaitEnd, { capture: true });
  }

  /** @param {any} message */
  const hear = (message) => {
    const peer = peers.get(message.id);
    if (message.type === 'quiet') isQuiet = message.isQuiet;
    else if (message.type === 'rebind') {
      send = message.tell;
      send({ type: 'hello' });
    } else if (message.type === 'moved' && peer) peer.url = message.url;
    else if (message.type === 'closed' && peer) peer.closed = true;
    else if (message.type === 'message') {
      const event = new MessageEvent('message', { data: message.data && parse(message.data), origin: message.origin });
      const source = (peer ?? addPeer(message.id, '', '')).handle;
      dispatchEvent(Object.defineProperty(event, 'source', { value: source }));
    }
  };
  Object.defineProperty(global, entrance, { value: hear });

  if (opener && window === top) {
    global.opener = addPeer('opener', opener.origin === origin ? `${origin}/` : '', '').handle;
    global.name ||= opener.name;
    global.close = () => send({ type: 'close', id: 'self' });
  }
  send({ type: 'hello' });
}

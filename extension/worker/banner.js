// A handoff's banner and its element picker. Chrome copies each function alone into a frame's
// isolated world, so neither may use anything outside itself.

/** @param {import('./handoffs.js').Handoff} handoff */
export function showBanner({ id, name, kind, message, count }) {
  const former = Object.hasOwn(globalThis, 'tabwireHandoff') ? tabwireHandoff : undefined;
  if (former?.id === id) return former.mount();
  former?.shown.abort();
  const shown = new AbortController();
  const { signal } = shown;
  /** @type {Map<Element, number>} */
  const picks = new Map();

  /**
   * Styles are set through the CSSOM, which no content security policy blocks.
   * @param {string} style
   * @param {...(Node | string)} children
   */
  const box = (style, ...children) => {
    const element = document.createElement('div');
    element.style.cssText = style;
    element.append(...children);
    return element;
  };
  const host = box(
    'all: initial !important; position: fixed !important; inset: 0 !important; pointer-events: none !important',
  );
  host.popover = 'manual';
  host.dataset.tabwire = 'handoff';
  const marks = box('');
  const root = host.attachShadow({ mode: 'closed' });
  root.append(marks);
  if (window === top) {
    const task = {
      login: 'sign in',
      confirm: 'confirm something',
      text: 'type an answer',
      pick: `click ${count === 1 ? 'an element' : `up to ${count} elements`}`,
    }[kind];
    const banner = box(
      `position: fixed; top: 12px; left: 50%; translate: -50%; box-sizing: border-box; width: max-content; max-width: min(560px, 92vw);
       padding: 10px 16px; border-radius: 10px; border-left: 4px solid #2dd4bf; background: #10201f; color: #f2f7f6;
       font: 14px/1.45 system-ui, sans-serif; box-shadow: 0 6px 24px #0005; overflow-wrap: anywhere`,
      box('font-weight: 600', `${name} asks you to ${task}`),
      box('', message),
      box(
        'margin-top: 2px; font-size: 12px; color: #a9c0bd',
        kind === 'login'
          ? 'If this stays after you have signed in, click tabwire’s notification or icon, and press Done.'
          : 'Then click tabwire’s notification or icon to answer.',
      ),
    );
    banner.role = 'status';
    root.append(banner);
  }
  // The top layer is above the page's own dialogs.
  const mount = () => {
    if (host.isConnected || !document.documentElement || signal.aborted) return;
    document.documentElement.append(host);
    host.showPopover();
  };
  mount();
  document.addEventListener('readystatechange', mount, { signal });
  signal.addEventListener('abort', () => host.remove());
  globalThis.tabwireHandoff = { id, shown, picks, mount };
  if (kind !== 'pick') return;

  /** @type {Element | undefined} */
  let hovered;
  const draw = () => {
    const outlines = [...new Set([...picks.keys(), ...(hovered ? [hovered] : [])])].map((element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      const look = picks.has(element) ? 'solid #0d9488; background: #2dd4bf33' : 'dashed #0d9488';
      return box(
        `position: fixed; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px; outline: 2px ${look}`,
      );
    });
    marks.replaceChildren(...outlines);
  };
  /** @param {Event} event */
  const targetOf = (event) => {
    const inner = /** @type {Element} */ (event.composedPath().find((node) => node instanceof Element));
    return inner?.closest('a, button, input, select, textarea, summary, [role=button]') ?? inner;
  };
  /** @param {Event} event */
  const onPointer = (event) => {
    const element = targetOf(event);
    if (!event.isTrusted || !element) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    hovered = element;
    if (event.type === 'click') {
      if (!picks.delete(element)) picks.set(element, Date.now());
      if (picks.size > count) picks.delete([...picks.keys()][0]);
      const labels = [...picks.keys()].map((picked) =>
        `${picked.localName} ${picked.ariaLabel ?? picked.textContent}`.replace(/\s+/g, ' '),
      );
      chrome.runtime.sendMessage({ handoff: id, labels }).catch(() => {});
    }
    draw();
  };
  for (const type of ['pointerover', 'pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click']) {
    addEventListener(type, onPointer, { capture: true, signal });
  }
  addEventListener('scroll', draw, { capture: true, passive: true, signal });
}

/** The picks stay, for the broker to read. */
export function hideBanner() {
  if (Object.hasOwn(globalThis, 'tabwireHandoff')) tabwireHandoff.shown.abort();
}

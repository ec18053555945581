// Runs in the page's own world. It reads only data properties, so no getter of the page's runs.

/**
 * A value as broker/internal/sketch reads it.
 * @typedef {object} Sketch
 * @property {string} [key] Its name in what holds it.
 * @property {'word' | 'string' | 'list' | 'object' | 'error'} kind A word is written as it is.
 * @property {string} text For a list or an object, its class, if that is worth saying.
 * @property {string} [stack]
 * @property {Sketch[]} [items]
 * @property {number} [more] How many items were left out.
 */

/** @typedef {{depth: number, items: number, values: number, length: number}} Bounds */

/**
 * Works level by level, so that a bound cuts the deepest values first.
 * @param {unknown} root
 * @param {Bounds} bounds
 * @returns {Sketch}
 */
export function sketch(root, bounds) {
  const GETTER = {};
  const MAX_STACK_LENGTH = 4000;
  const { getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;

  /** @type {(holder: any, key: PropertyKey) => any} */
  const read = (holder, key) => {
    for (let at = holder; at; at = getPrototypeOf(at)) {
      const found = getOwnPropertyDescriptor(at, key);
      if (!found) continue;
      if (!found.get) return found.value;
      // Chrome's own hold an error's stack, a DOMException's message and an element's tag.
      return /^function (get )?\w*\(\) \{ \[native code\] \}$/.test(`${found.get}`) && !/^bound/.test(found.get.name)
        ? found.get.call(holder)
        : GETTER;
    }
    return undefined;
  };

  /** @type {(value: unknown) => string} */
  const words = (value) => (typeof value === 'string' ? value : '');

  /** @type {(type: any) => string} */
  const componentName = (type) =>
    words(type) || words(read(type, 'displayName')) || words(read(type, 'name')) || words(read(type, '__name'));

  /** @type {(value: any) => string | undefined} */
  const wordFor = (value) => {
    if (value === GETTER) return '(getter)';
    if (typeof value === 'function') return `ƒ ${words(read(value, 'name'))}`.trim();
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value !== 'object' || value === null) return String(value);
    if (value instanceof Element) return `<${words(read(value, 'localName'))}>`;
    if (value instanceof Node || value === globalThis) return words(read(read(value, 'constructor'), 'name'));
    if (value instanceof Date) return Date.prototype.toJSON.call(value) ?? 'Invalid Date';
    if (value instanceof RegExp) return `/${words(read(value, 'source'))}/`;
    const isMarkup = (read(value, '$$typeof') && read(value, 'props')) || read(value, '__v_isVNode') === true;
    return isMarkup ? `<${componentName(read(value, 'type') ?? '')} />` : undefined;
  };

  /** @type {(value: any) => {count: number, entries: [string | undefined, unknown][]}} */
  const contentOf = (value) => {
    if (Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView))) {
      const count = read(value, 'length');
      const length = Math.min(count, bounds.items);
      return { count, entries: Array.from({ length }, (_, index) => [undefined, read(value, index)]) };
    }
    const kind = [Map, Set, Headers, URLSearchParams, FormData].find((each) => value instanceof each);
    /** @type {[string | undefined, unknown][]} */
    const entries = [];
    if (kind) {
      let count = 0;
      /** @type {any} */ (kind).prototype.forEach.call(value, (/** @type {any} */ item, /** @type {any} */ key) => {
        if (count++ < bounds.items) entries.push([kind === Set ? undefined : (wordFor(key) ?? '{…}'), item]);
      });
      return { count, entries };
    }
    let names = keys(value);
    if (value instanceof Error) {
      const causes = ['cause', 'errors'].filter((name) => getOwnPropertyDescriptor(value, name));
      names = [...new Set([...causes, ...names])].filter((name) => !/^(name|message|stack)$/.test(name));
    } else if (value instanceof Response) names = ['status', 'url'];
    else if (value instanceof Event) names = value instanceof CustomEvent ? ['type', 'detail'] : ['type', 'target'];
    return { count: names.length, entries: names.slice(0, bounds.items).map((name) => [name, read(value, name)]) };
  };

  /** @type {(value: any, into: Sketch, above: unknown[]) => void} */
  const fill = (value, into, above) => {
    // Vue keeps a value in a ref.
    if (typeof value === 'object' && read(value, '__v_isRef') === true) value = read(value, '_value');
    const word = above.includes(value) ? '(circular)' : wordFor(value);
    if (word !== undefined) {
      into.kind = typeof value === 'string' ? 'string' : 'word';
      into.text = word.length > bounds.length ? `${word.slice(0, bounds.length)}…` : word;
      return;
    }
    const name = words(read(read(value, 'constructor'), 'name'));
    into.kind = Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value) ? 'list' : 'object';
    into.text = name === 'Object' || name === 'Array' ? '' : name;
    if (value instanceof Error) {
      const given = words(read(value, 'name'));
      into.kind = 'error';
      into.text = `${given === 'Error' ? name : given}: ${words(read(value, 'message'))}`.slice(0, MAX_STACK_LENGTH);
      into.stack = words(read(value, 'stack')).slice(0, MAX_STACK_LENGTH);
    }
    const { count, entries } = contentOf(value);
    const shown = above.length < bounds.depth ? entries.slice(0, Math.max(0, bounds.values - queue.length)) : [];
    into.more = count - shown.length;
    into.items = shown.map(([key, item]) => {
      /** @type {Sketch} */
      const inner = { key: key?.slice(0, bounds.length), kind: 'word', text: '' };
      queue.push([item, inner, [...above, value]]);
      return inner;
    });
  };

  /** @type {Sketch} */
  const whole = { kind: 'word', text: '' };
  /** @type {[unknown, Sketch, unknown[]][]} */
  const queue = [[root, whole, []]];
  for (const [value, into, above] of queue) {
    try {
      fill(value, into, above);
    } catch {
      // A revoked proxy, another origin's window, or a proxy before a collection.
      Object.assign(into, { kind: 'word', text: into.text || '(unreadable)' });
    }
  }
  return whole;
}

// Links the modules of this folder inside a frame's isolated world; see ../modules.go.
// The broker sends this file ahead of a document's first call, and sets the key.
(() => {
  // An element with the id "tabwire" shows up as a global too, but never as an own property.
  if (Object.hasOwn(globalThis, 'tabwire')) return;

  /** @type {Map<string, () => Record<string, any>>} */
  const factories = new Map();
  /** @type {Map<string, Record<string, any>>} */
  const loaded = new Map();
  /** @type {Set<() => void>} */
  const releases = new Set();

  /** @param {string} name */
  const load = (name) => {
    let exports = loaded.get(name);
    if (!exports) {
      const factory = factories.get(name);
      if (!factory) throw new Error(`module ${name} is not defined`);
      exports = factory();
      loaded.set(name, exports);
    }
    return exports;
  };
  /** @param {unknown} value */
  const succeed = (value) => JSON.stringify({ value, stirred: tabwire.stirred?.() || undefined });
  /** @param {any} error */
  const faultOf = (error) =>
    // The engine's word for a stack or a string that has outgrown it.
    error instanceof RangeError
      ? {
          code: 'too_large',
          message: `the page is too deeply nested or too large for this (${error.message})`,
          hint: 'Give a part of it as `target`, or use `read`.',
        }
      : { code: 'internal', message: String(error?.stack ?? error) };
  /** @param {any} error */
  const fail = (error) => JSON.stringify({ error: error?.fault ?? faultOf(error) });

  globalThis.tabwire = {
    key: '',
    define(name, factory) {
      if (!factories.has(name)) factories.set(name, factory);
    },
    load,
    call(module, name, args) {
      try {
        const value = load(module)[name](...args);
        return value instanceof Promise ? value.then(succeed).catch(fail) : succeed(value);
      } catch (error) {
        return fail(error);
      }
    },
    onRelease(undo) {
      releases.add(undo);
    },
    release() {
      for (const undo of [...releases].reverse()) undo();
    },
  };
})();

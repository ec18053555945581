// Runs in the page's own world. See trail.js.

/**
 * @param {Element} element
 * @param {import('./trail.js').Own} own
 * @returns {import('./trail.js').Trail | undefined}
 */
export function svelteTrail(element, own) {
  const MAX_STEPS = 200;
  const MAX_EFFECTS = 50_000;

  const meta = own(element, '__svelte_meta');
  if (!own(meta, 'loc')) return own(window, '__svelte') && { framework: 'Svelte', production: true, steps: [] };

  /** @type {(context: any) => unknown} */
  const fileOf = (context) => {
    const code = own(context, 'function') ?? {};
    return own(code, Object.getOwnPropertySymbols(code).find((symbol) => symbol.description === 'filename') ?? '');
  };

  /** @type {(context: any) => Map<string, unknown>} What a component's markup reads, by its name in the code. */
  const signalsOf = (context) => {
    const signals = new Map();
    const seen = new Set();
    /** @type {(reaction: any) => void} */
    const collect = (reaction) => {
      for (const signal of own(reaction, 'deps') ?? []) {
        if (seen.has(signal)) continue;
        seen.add(signal);
        const [label, value] = [own(signal, 'label'), own(signal, 'v')];
        if (typeof label === 'string' && !label.includes(' ') && typeof value !== 'symbol') signals.set(label, value);
        collect(signal);
      }
    };
    const effects = [own(context, 'r')];
    for (const effect of effects) {
      let holder = own(effect, 'ctx');
      while (holder && holder !== context) holder = own(holder, 'p');
      if (holder && own(effect, 'component_function') === own(context, 'function')) collect(effect);
      for (let child = own(effect, 'first'); child && effects.length < MAX_EFFECTS; child = own(child, 'next')) {
        effects.push(child);
      }
    }
    return signals;
  };

  /** @type {(context: any) => {props: unknown, state: unknown}} */
  const valuesOf = (context) => {
    const signals = signalsOf(context);
    const props = Object.getOwnPropertyDescriptors(own(context, 's') ?? {});
    for (const [name, { get }] of Object.entries(props)) {
      // A prop that can change is a getter. Its code names the signal that holds the value.
      const label = get && /\{\s*return [\w$.]*get\(([\w$]+)\);?\s*\}$/.exec(`${get}`)?.[1];
      if (name.startsWith('$$')) delete props[name];
      else if (label && signals.has(label)) {
        props[name] = { value: signals.get(label), enumerable: true };
        signals.delete(label);
      }
    }
    const isPart = (/** @type {string} */ label) =>
      /[.[]/.test(label) && signals.has(label.replace(/(\.[^.[]*|\[[^[]*)$/, ''));
    return {
      props: Object.create(null, props),
      state: Object.fromEntries([...signals].filter(([label]) => !isPart(label))),
    };
  };

  /** @type {import('./trail.js').Step[]} */
  const steps = [];
  /** @type {any[]} */
  const contexts = [];
  for (let at = own(meta, 'component'); at && contexts.length < MAX_STEPS; at = own(at, 'p')) contexts.push(at);

  /** @type {(name: string, place: any) => import('./trail.js').Step} */
  const stepAt = (name, place) => ({ name, owner: -1, file: own(place, 'file'), line: own(place, 'line') });
  steps.push(stepAt(element.localName, own(meta, 'loc')));
  for (let use = own(meta, 'parent'); use && steps.length < MAX_STEPS; use = own(use, 'parent')) {
    if (own(use, 'type') === 'component')
      steps.push({ ...stepAt(own(use, 'componentTag') ?? '', use), component: true });
  }
  // A step's file tells whose code it is. Each owner joins the list under that file's name.
  for (const step of [...steps]) {
    const name = /([^/\\]+)\.svelte$/.exec(step.file ?? '')?.[1] ?? 'Anonymous';
    const context = contexts.find((each) => fileOf(each) === step.file);
    step.owner = steps.findIndex((other) => other.code === step.file);
    if (step.owner >= 0) continue;
    const values = context && (() => valuesOf(context));
    step.owner = steps.push({ name, owner: -1, component: true, code: step.file, values }) - 1;
  }
  return { framework: 'Svelte', steps };
}

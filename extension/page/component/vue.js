// Runs in the page's own world. See trail.js.

/**
 * @param {Element} element
 * @param {import('./trail.js').Own} own
 * @returns {import('./trail.js').Trail | undefined}
 */
export function vueTrail(element, own) {
  const MAX_STEPS = 200;
  const MAX_NODES = 100_000;
  const MAX_TEXT_LENGTH = 100;
  const MAX_WITHIN = 3;

  /** @type {(vnode: any) => any[]} */
  const childrenOf = (vnode) => {
    const inner = own(own(vnode, 'component'), 'subTree') ?? own(own(vnode, 'suspense'), 'activeBranch');
    const children = inner ? [inner] : own(vnode, 'children');
    return Array.isArray(children) ? children.filter((child) => own(child, '__v_isVNode')) : [];
  };

  /** @type {(root: any) => Map<any, any>} Each vnode under a root, in order, with its parent. */
  const treeOf = (root) => {
    const parents = new Map();
    for (const pending = [[root, undefined]]; pending.length > 0 && parents.size < MAX_NODES; ) {
      const [vnode, parent] = pending.pop() ?? [];
      parents.set(vnode, parent);
      for (const child of childrenOf(vnode).reverse()) pending.push([child, vnode]);
    }
    return parents;
  };

  // A production build leaves nothing on an element, so the way to it is found from its app's root.
  let root = own(element, '__vueParentComponent');
  while (own(root, 'parent')) root = own(root, 'parent');
  let container = element.parentElement;
  while (!root && container && !own(container, '__vue_app__')) container = container.parentElement;
  const top = own(root, 'vnode') ?? own(container, '_vnode');
  if (!top) return undefined;
  const parents = treeOf(top);
  const vnodes = [...parents.keys()];
  const isTag = (/** @type {any} */ vnode) => typeof own(vnode, 'type') === 'string';
  const start = vnodes.find((vnode) => isTag(vnode) && own(vnode, 'el') === element) ?? own(element, '__vnode');
  if (!start) return undefined;

  const path = [start];
  for (let vnode = parents.get(start); vnode && path.length < MAX_STEPS; vnode = parents.get(vnode)) {
    if (own(vnode, 'component')) path.push(vnode);
  }

  /** @type {(vnode: any) => string} */
  const nameOf = (vnode) => {
    const type = own(vnode, 'type');
    const byFile = /([^/\\]+)\.\w+$/.exec(own(type, '__file') ?? '')?.[1];
    const names = [type, own(type, 'name'), own(type, '__name'), byFile];
    return names.find((name) => name && typeof name === 'string') ?? 'Anonymous';
  };

  /** @type {(vnode: any) => import('./trail.js').Tag} */
  const tagOf = (vnode) => {
    const props = own(vnode, 'props') ?? {};
    const isMine = (/** @type {any} */ other) => own(other, 'ctx') === own(vnode, 'ctx');
    const within = [];
    for (let above = parents.get(vnode); above && within.length < MAX_WITHIN; above = parents.get(above)) {
      if (isMine(above) && (isTag(above) || own(above, 'component'))) within.push(nameOf(above));
    }
    const text = (/** @type {unknown} */ value) => (typeof value === 'string' ? value.slice(0, MAX_TEXT_LENGTH) : '');
    return {
      // A field's value is no part of its template, and may be a secret.
      attributes: Object.fromEntries(
        Object.keys(props).map((key) => [key, /value$/i.test(key) ? '' : text(own(props, key))]),
      ),
      text: text(own(vnode, 'el')?.textContent?.trim()),
      within,
      nth: vnodes.filter((other) => isMine(other) && own(other, 'type') === own(vnode, 'type')).indexOf(vnode),
    };
  };

  /** @type {(instance: any) => object} */
  const stateOf = (instance) => {
    const setup = own(instance, 'devtoolsRawSetupState') ?? own(instance, 'setupState');
    const entries = [setup, own(instance, 'data')].flatMap((holder) =>
      Object.keys(holder ?? {}).map((key) => [key, own(holder, key)]),
    );
    // A script's setup hands its template all that it declares or imports.
    const isState = (/** @type {any} */ value) =>
      value !== undefined &&
      typeof value !== 'function' &&
      !own(value, 'setup') &&
      !own(value, 'render') &&
      !own(value, '__file');
    return Object.fromEntries(entries.filter(([key, value]) => key !== 'props' && isState(value)));
  };

  const steps = path.map((vnode) => {
    const [instance, maker] = [own(vnode, 'component'), own(vnode, 'ctx')];
    return {
      name: nameOf(vnode),
      owner: path.findIndex((other) => maker && own(other, 'component') === maker),
      component: Boolean(instance),
      file: own(own(maker, 'type'), '__file'),
      tag: tagOf(vnode),
      code: own(own(vnode, 'type'), 'setup') ?? own(own(vnode, 'type'), 'render'),
      values: () => ({ props: own(instance, 'props'), state: stateOf(instance) }),
    };
  });
  return { framework: 'Vue', production: !root, steps };
}

// Runs in the page's own world. See trail.js.

/**
 * @param {Element} element
 * @param {import('./trail.js').Own} own
 * @returns {import('./trail.js').Trail | undefined}
 */
export function reactTrail(element, own) {
  const MAX_STEPS = 500;
  const MAX_STACK_LINES = 8;
  const MAX_HOOKS = 100;
  // React's tags for function, class, forwardRef and memo components.
  const COMPONENTS = [0, 1, 11, 14, 15];
  const CLASS = 1;

  const start = own(element, Object.keys(element).find((key) => key.startsWith('__reactFiber$')) ?? '');
  if (!start) return undefined;

  /** @type {any[]} */
  const fibers = [];
  for (let fiber = start; fiber && fibers.length < MAX_STEPS; fiber = own(fiber, 'return')) fibers.push(fiber);
  // Each fiber has a twin, and only the way down from the root tells which of them is on the screen.
  const top = fibers.length - 1;
  fibers[top] = own(own(fibers[top], 'stateNode'), 'current') ?? fibers[top];
  for (let index = top - 1; index >= 0; index--) {
    let child = own(fibers[index + 1], 'child');
    while (child && child !== fibers[index] && own(child, 'alternate') !== fibers[index]) child = own(child, 'sibling');
    fibers[index] = child ?? fibers[index];
  }

  /** @type {(type: any) => unknown} */
  const codeOf = (type) => (typeof type === 'object' && type ? codeOf(own(type, 'render') ?? own(type, 'type')) : type);

  /** @type {(fiber: any) => string} */
  const nameOf = (fiber) => {
    const type = own(fiber, 'type');
    const names = [type, own(type, 'displayName'), own(codeOf(type), 'displayName'), own(codeOf(type), 'name')];
    return [...names, own(fiber, 'name')].find((name) => name && typeof name === 'string') ?? 'Anonymous';
  };

  /** @type {(fiber: any) => unknown} */
  const stateOf = (fiber) => {
    if (own(fiber, 'tag') === CLASS) return own(fiber, 'memoizedState');
    const values = [];
    let hook = own(fiber, 'memoizedState');
    for (let count = 0; hook && count < MAX_HOOKS; count++, hook = own(hook, 'next')) {
      const queue = own(hook, 'queue');
      if (own(queue, 'dispatch') && own(queue, 'lastRenderedReducer')) values.push(own(hook, 'memoizedState'));
    }
    // React keeps no names. The code has them, unless a hook of the app's holds state too.
    const code = codeOf(own(fiber, 'type'));
    const source = typeof code === 'function' ? Function.prototype.toString.call(code) : '';
    const names = [...source.matchAll(/\[([\w$]+)(?:, ?[\w$]+)?\] ?= ?[^;=]{0,500}?use(?:State|Reducer)\b/g)];
    return names.length === values.length ? Object.fromEntries(values.map((v, i) => [names[i][1], v])) : values;
  };

  /** @type {import('./trail.js').Step[]} */
  const steps = [];
  for (const fiber of fibers) {
    // A server component has no fiber, and joins the list as an owner.
    const isServers = own(fiber, 'tag') === undefined;
    const maker = own(fiber, isServers ? 'owner' : '_debugOwner');
    let owner = maker ? fibers.findIndex((other) => other === maker || own(other, 'alternate') === maker) : -1;
    if (maker && owner < 0 && fibers.length < 2 * MAX_STEPS) owner = fibers.push(maker) - 1;
    const source = own(fiber, '_debugSource');
    const made = own(fiber, isServers ? 'debugStack' : '_debugStack');
    const stack = made instanceof Error ? made.stack : made;
    steps.push({
      name: nameOf(fiber),
      owner,
      component: isServers || COMPONENTS.includes(own(fiber, 'tag')),
      file: own(source, 'fileName'),
      line: own(source, 'lineNumber'),
      column: own(source, 'columnNumber'),
      stack:
        typeof stack === 'string'
          ? stack
              .split(/react.stack.bottom.frame/)[0]
              .split('\n', MAX_STACK_LINES)
              .join('\n')
          : undefined,
      code: codeOf(own(fiber, 'type')),
      values: () => ({ props: own(fiber, isServers ? 'props' : 'memoizedProps'), state: stateOf(fiber) }),
    });
  }
  return { framework: 'React', production: !Object.hasOwn(start, '_debugOwner'), steps };
}

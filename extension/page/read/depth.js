// Keeps every walk over the page shallow. A script can nest elements deeper than a stack, or Go's HTML parser, allows.

/** Levels that keep their structure, counted from the top of a walk and from each leaf. Those between give only their content. */
const OUTER_LEVELS = 150;
const INNER_LEVELS = 100;

/** @type {WeakMap<Node, number>} */
const depths = new WeakMap();

/**
 * @param {Element} element
 * @param {Node[]} children
 * @param {(element: Element) => Node[]} childrenOf
 * @returns {Node[]} The children; or far down a page, the pieces of them that are shallow, in order.
 */
export function withinDepth(element, children, childrenOf) {
  const depth = (depths.get(element) ?? 0) + 1;
  const kept = depth % OUTER_LEVELS === 0 ? shallowPieces(children, childrenOf) : children;
  for (const child of kept) if (child instanceof Element) depths.set(child, depth);
  return kept;
}

/**
 * @param {Node[]} roots
 * @param {(element: Element) => Node[]} childrenOf
 * @returns {Node[]}
 */
function shallowPieces(roots, childrenOf) {
  /** @type {Map<Node, {children: Node[], height: number}>} */
  const tree = new Map();
  const queue = [...roots];
  for (const node of queue) {
    const children = node instanceof Element ? childrenOf(node) : [];
    tree.set(node, { children, height: 0 });
    for (const child of children) queue.push(child);
  }
  for (const branch of [...tree.values()].reverse()) {
    for (const child of branch.children) branch.height = Math.max(branch.height, (tree.get(child)?.height ?? 0) + 1);
  }
  const pieces = [];
  const rest = [...roots].reverse();
  for (let node = rest.pop(); node; node = rest.pop()) {
    const branch = tree.get(node);
    if (!branch || branch.height <= INNER_LEVELS) {
      pieces.push(node);
      continue;
    }
    // Spaces stand for the edges of its box.
    for (const child of [new Text(' '), ...branch.children, new Text(' ')].reverse()) rest.push(child);
  }
  return pieces;
}

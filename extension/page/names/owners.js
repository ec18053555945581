// aria-owns moves an element, for names and roles, from its parent to the end of its owner.

import { attr, closestDeep, containsDeep, queryIn, referencedBy } from '../dom.js';
import { isRendered } from '../shown.js';
import { forTheMoment } from './moment.js';

const ownersIn = forTheMoment((/** @type {Document | ShadowRoot} */ root) => {
  /** @type {Map<Element, Element>} */
  const owners = new Map();
  for (const owner of queryIn(root, '[aria-owns]')) {
    const claimed = referencedBy(owner, 'aria-owns');
    if (claimed.length === 0 || !isRendered(owner) || closestDeep(owner, '[aria-hidden=true]')) continue;
    for (const element of claimed) {
      if (!owners.has(element) && isRendered(element) && !containsDeep(element, owner)) owners.set(element, owner);
    }
  }
  return owners;
});

/**
 * @param {Element} element
 * @returns {Element | undefined} The first element that claims it, and may.
 */
export function ownerOf(element) {
  if (!attr(element, 'id')) return undefined;
  const root = Node.prototype.getRootNode.call(element);
  return root instanceof Document || root instanceof ShadowRoot ? ownersIn(root).get(element) : undefined;
}

/**
 * @param {Element} owner
 * @returns {Element[]} In the order that it lists them.
 */
export function ownedBy(owner) {
  return referencedBy(owner, 'aria-owns').filter((element) => ownerOf(element) === owner);
}

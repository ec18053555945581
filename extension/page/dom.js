// The composed tree, as the page is drawn: through open and closed shadow roots and slots.
// A form's fields shadow its properties (<input name="children">), so whatever may be
// asked of a form is asked of the prototype.

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {() => any}
 */
function getter(prototype, name) {
  return /** @type {() => any} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
}

const localName = getter(Element.prototype, 'localName');
const assignedSlot = getter(Element.prototype, 'assignedSlot');
const parentNode = getter(Node.prototype, 'parentNode');
const firstChild = getter(Node.prototype, 'firstChild');
const nextSibling = getter(Node.prototype, 'nextSibling');
const focused = getter(Document.prototype, 'activeElement');
const documentElement = getter(Document.prototype, 'documentElement');
const { getAttribute, checkVisibility, getBoundingClientRect, matches } = Element.prototype;

/**
 * @param {string} list Separated by white space.
 * @returns {Set<string>}
 */
export function setOf(list) {
  return new Set(list.trim().split(/\s+/));
}

const SHADOW_HOSTS = setOf('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');
// No selector names the custom elements, so this one leaves out the commonest that cannot be hosts.
const POSSIBLE_HOSTS = ':not(a,td,tr,th,li,ul,input,option,label,button,img,br,b,i,code,svg,path,g)';

/** Elements whose content is never shown as text. */
export const UNSHOWN = setOf('script style template noscript head title meta link datalist desc defs');

/**
 * @param {Element} element
 * @returns {string} In lower case, for HTML.
 */
export function tagOf(element) {
  return localName.call(element);
}

/**
 * @param {Element} element
 * @param {string} name
 * @returns {string | null}
 */
export function attr(element, name) {
  return getAttribute.call(element, name);
}

/**
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
export function is(element, selector) {
  return matches.call(element, selector);
}

/**
 * @param {Element} element
 * @returns {DOMRect}
 */
export function rectOf(element) {
  return getBoundingClientRect.call(element);
}

/** @returns {Element} The document's outermost element, or an empty one while it has none. */
export function pageRoot() {
  return documentElement.call(document) ?? new Image();
}

/**
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
export function shadowRootOf(element) {
  const tag = tagOf(element);
  if (!SHADOW_HOSTS.has(tag) && !(tag.includes('-') && element instanceof HTMLElement)) return null;
  const dom = /** @type {any} */ (globalThis).chrome?.dom;
  return element.shadowRoot ?? (element instanceof HTMLElement ? dom?.openOrClosedShadowRoot(element) : null) ?? null;
}

/**
 * @param {Node} node
 * @returns {Element | null} The slot that shows the node, its parent, or its root's host.
 */
export function parentOf(node) {
  const parent = parentNode.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowRootOf(parent);
  if (!root) return parent;
  if (root.mode === 'open' && node instanceof Element) return assignedSlot.call(node) ?? parent;
  return [...root.querySelectorAll('slot')].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * @param {Node} node
 * @returns {Node[]} Elements and text alike.
 */
export function childrenOf(node) {
  if (node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const holder = (node instanceof Element && shadowRootOf(node)) || node;
  const children = [];
  for (let child = firstChild.call(holder); child; child = nextSibling.call(child)) children.push(child);
  return children;
}

/**
 * @param {Node} ancestor
 * @param {Node | null} node
 * @returns {boolean} True for the ancestor itself too.
 */
export function containsDeep(ancestor, node) {
  for (let at = node; at; at = parentOf(at)) {
    if (at === ancestor) return true;
  }
  return false;
}

/**
 * @param {Element | null} element
 * @param {string} selector
 * @returns {Element | null} The element itself or its nearest ancestor that matches.
 */
export function closestDeep(element, selector) {
  let at = element;
  while (at && !is(at, selector)) at = parentOf(at);
  return at;
}

/**
 * Far quicker than closestDeep, and blind to what stands around a slot.
 * @param {Element} element
 * @param {string} selector
 * @returns {Element | null}
 */
export function closestThroughHosts(element, selector) {
  const near = Element.prototype.closest.call(element, selector);
  if (near) return near;
  const root = rootOf(element);
  return root instanceof ShadowRoot ? closestThroughHosts(root.host, selector) : null;
}

/** @typedef {Document | ShadowRoot | Element} Root */

/**
 * @param {Root} root
 * @param {string} selector
 * @returns {NodeListOf<Element>} The matches in the root's own tree.
 */
export function queryIn(root, selector) {
  if (root instanceof ShadowRoot) return root.querySelectorAll(selector);
  return (root instanceof Element ? Element : Document).prototype.querySelectorAll.call(root, selector);
}

/**
 * @param {Root} [scope]
 * @returns {Root[]} The scope, and every shadow root in it.
 */
export function rootsIn(scope = document) {
  const own = scope instanceof Element && shadowRootOf(scope);
  /** @type {Root[]} */
  const roots = own ? [scope, own] : [scope];
  for (const root of roots) {
    for (const element of queryIn(root, POSSIBLE_HOSTS)) {
      const inner = shadowRootOf(element);
      if (inner) roots.push(inner);
    }
  }
  return roots;
}

/**
 * @param {string} selector
 * @param {Root[]} [roots]
 * @returns {Element[]} The matches in every root, in the page's order.
 */
export function queryDeep(selector, roots = rootsIn()) {
  const found = roots.map((root) => [...queryIn(root, selector)]).filter((list) => list.length > 0);
  return found.length > 1 ? inPageOrder(found.flat()) : (found[0] ?? []);
}

/**
 * @param {Element[]} elements
 * @returns {Element[]} Sorted, with a shadow root's content in the place of its host.
 */
function inPageOrder(elements) {
  const chains = elements.map((element) => {
    const chain = [element];
    for (let root = rootOf(element); root instanceof ShadowRoot; root = rootOf(root.host)) chain.unshift(root.host);
    return chain;
  });
  chains.sort((a, b) => {
    const fork = a.findIndex((element, level) => element !== b[level]);
    if (fork < 0 || fork >= b.length) return a.length - b.length;
    return Node.prototype.compareDocumentPosition.call(a[fork], b[fork]) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  });
  return chains.map((chain) => chain[chain.length - 1]);
}

/**
 * @param {Node} node
 * @returns {Node}
 */
function rootOf(node) {
  return Node.prototype.getRootNode.call(node);
}

/**
 * @param {Element} element
 * @param {string} name An attribute that holds ids, such as aria-labelledby.
 * @returns {Element[]}
 */
export function referencedBy(element, name) {
  const ids = attr(element, name)?.trim();
  if (!ids) return [];
  const root = rootOf(element);
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  const { getElementById } = (root instanceof Document ? Document : DocumentFragment).prototype;
  return ids.split(/\s+/).flatMap((id) => getElementById.call(root, id) ?? []);
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it has a box, of whatever size or visibility.
 */
export function hasBox(element) {
  return checkVisibility.call(element);
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it is drawn and has a size. It may be transparent, covered or scrolled away.
 */
export function isVisible(element) {
  if (checkVisibility.call(element, { visibilityProperty: true })) {
    const { width, height } = rectOf(element);
    return width > 0 && height > 0;
  }
  const style = getComputedStyle(element);
  if (style.display !== 'contents') return false;
  return childrenOf(element).some((child) =>
    child instanceof Element ? isVisible(child) : style.visibility === 'visible' && takesSpace(child),
  );
}

/**
 * @param {Node} text
 * @returns {boolean}
 */
function takesSpace(text) {
  const range = new Range();
  range.selectNodeContents(text);
  return range.getBoundingClientRect().width > 0;
}

/** @returns {Element | null} The focused element, inside whatever shadow roots. */
export function activeElement() {
  let element = focused.call(document);
  while (element) {
    const inner = shadowRootOf(element)?.activeElement;
    if (!inner) break;
    element = inner;
  }
  return element;
}

/** @param {Element} element */
export function mayEmbed(element) {
  return is(element, 'iframe,frame,object,embed,fencedframe');
}

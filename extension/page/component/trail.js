// Runs in the page's own world, where frameworks keep what they know of an element.

/**
 * An element, or a use of a component, on the way from an element up to its root.
 * @typedef {object} Step
 * @property {string} name
 * @property {number} owner The step of the component whose code wrote this one, or -1.
 * @property {boolean} [component]
 * @property {string} [file] Where that code is, with its line and column if the framework knows them.
 * @property {number} [line]
 * @property {number} [column]
 * @property {string} [stack] Or the calls that made it.
 * @property {Tag} [tag] Or what to know it by in a template.
 * @property {() => {props: unknown, state: unknown}} [values]
 * @property {unknown} [code] The component's function.
 */

/** @typedef {{attributes: Record<string, string>, text: string, within: string[], nth: number}} Tag */

/** @typedef {{framework: string, production?: boolean, steps: Step[]}} Trail */

/** @typedef {(holder: any, key: PropertyKey) => any} Own Reads an own data property. */

/**
 * @param {Element} element
 * @param {((element: Element, own: Own) => Trail | undefined)[]} frameworks
 * @returns {Trail & {distance: number} | undefined} That of the nearest element that a framework drew.
 */
export function trailOf(element, frameworks) {
  /** @type {Own} */
  const own = (holder, key) => (holder ? Object.getOwnPropertyDescriptor(holder, key)?.value : undefined);
  /** @type {Trail | undefined} */
  let stripped;
  /** @type {any} */
  let at = element;
  for (let distance = 0; at; distance++) {
    for (const read of frameworks) {
      const trail = at instanceof Element ? read(at, own) : undefined;
      if (trail?.steps.length) return { ...trail, distance };
      stripped ??= trail;
    }
    at = at instanceof ShadowRoot ? at.host : Reflect.get(Node.prototype, 'parentNode', at);
  }
  return stripped && { ...stripped, distance: 0 };
}

// Building elements. Text only ever becomes text nodes, so no name or title can be markup.

/** @typedef {Node | string | false | undefined | 0} Child */

const STEERING = /[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties Or its class.
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties, ...children) {
  const element = Object.assign(
    document.createElement(tag),
    typeof properties === 'string' ? { className: properties } : properties,
  );
  for (const child of children) {
    if (child) element.append(typeof child === 'string' ? child.replace(STEERING, ' ') : child);
  }
  return element;
}

/**
 * @param {string} text
 * @param {string} className
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {string} [label] Its full name, where the text alone does not say what it acts on.
 */
export function button(text, className, onclick, label) {
  return el('button', { type: 'button', className, onclick, ariaLabel: label ?? null }, text);
}

/**
 * @param {'radio' | 'checkbox'} type
 * @param {string} name
 * @param {string} value
 * @param {boolean} checked
 * @param {string} text
 * @param {string} [detail]
 */
export function choice(type, name, value, checked, text, detail) {
  const input = el('input', { type, name, value, checked });
  return el(
    'label',
    { className: 'choice', ariaLabel: text },
    input,
    el('span', 'choice-text', text),
    detail && el('span', 'detail', detail),
  );
}

/**
 * The forms in which the person has changed something.
 * @type {WeakSet<Element>}
 */
const changedForms = new WeakSet();

/**
 * A page or an agent can cause a redraw, which must not undo the person's choices.
 * @param {Element | undefined} from
 * @param {HTMLFormElement} to The same form, drawn again. It may have more inputs, as when a prompt has grown.
 * @returns {boolean} Whether there were any to keep.
 */
export function keepChoices(from, to) {
  to.oninput = () => changedForms.add(to);
  if (from?.querySelector('details[open]')) to.querySelector('details')?.toggleAttribute('open', true);
  if (!from || !changedForms.has(from)) return false;
  changedForms.add(to);
  const fieldsOf = (/** @type {Element} */ form) =>
    /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll('input, select')]);
  const keyOf = (/** @type {HTMLInputElement} */ { type, name, value }) =>
    ['checkbox', 'radio'].includes(type) ? `${name} ${value}` : name;
  const fields = new Map(fieldsOf(to).map((field) => [keyOf(field), field]));
  for (const field of fieldsOf(from)) {
    Object.assign(fields.get(keyOf(field)) ?? {}, { checked: field.checked, value: field.value });
  }
  return true;
}

/** @typedef {{key: string, data: unknown, build: (former?: Element) => HTMLElement}} Part */

/** @type {WeakMap<Element, {key: string, drawn: string}>} */
const parts = new WeakMap();

/**
 * Rebuilds only the parts whose data changed, so that typing and focus survive an update.
 * @param {HTMLElement} parent
 * @param {(Part | false | undefined)[]} wanted
 */
export function reconcile(parent, wanted) {
  const focused = document.activeElement;
  const old = new Map([...parent.children].map((child) => [parts.get(child)?.key, child]));
  const children = wanted
    .filter((part) => !!part)
    .map(({ key, data, build }) => {
      const drawn = JSON.stringify(data);
      const former = old.get(key);
      if (former && parts.get(former)?.drawn === drawn) return former;
      const element = build(former);
      parts.set(element, { key, drawn });
      if (former?.contains(focused)) queueMicrotask(() => refocus(element, focused));
      return element;
    });
  for (const child of old.values()) if (!children.includes(child)) child.remove();
  for (const [at, child] of children.entries()) {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  }
}

/**
 * @param {HTMLElement} part
 * @param {Element | null} former
 */
function refocus(part, former) {
  const controls = [...part.querySelectorAll('button')];
  const twin = controls.find((control) => control.textContent === former?.textContent && !control.disabled);
  if (!twin) part.tabIndex = -1;
  (twin ?? part).focus({ preventScroll: true });
}

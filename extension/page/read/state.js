// Where the page stands, with hints about what may puzzle someone who cannot see it.

import { describe } from '../describe.js';
import { activeElement, attr, is, isVisible, pageRoot, queryDeep, queryIn, rootsIn } from '../dom.js';
import { selectedText } from './selection.js';
import { identify } from './source.js';

const UTILITY_CLASS = /(^|\s)((sm|md|lg|xl|hover|focus|dark):[a-z]|(bg|text|border)-[a-z]+-[1-9]00(\s|$)|[a-z]+-\[)/;
const CLASSES_SAMPLED = 300;
const MIN_UTILITY_USERS = 3;

export function pageState() {
  const roots = rootsIn();
  const root = pageRoot();
  const focused = activeElement();
  const modal = queryDeep(':modal,[aria-modal=true]', roots).findLast(isVisible);
  return {
    ...identify(),
    age_ms: Math.ceil(performance.now()),
    ready: document.readyState,
    visibility: document.visibilityState,
    viewport: { width: innerWidth, height: innerHeight },
    size: { width: root.scrollWidth, height: root.scrollHeight },
    scroll: { x: Math.round(scrollX), y: Math.round(scrollY) },
    focused: focused && !is(focused, 'body,html') ? describe(focused) : '',
    modal: modal ? describe(modal) : '',
    tailwind: usesTailwind(root),
    selected: selectedText(),
  };
}

/**
 * @param {Element} root
 * @returns {boolean}
 */
function usesTailwind(root) {
  const style = getComputedStyle(root);
  if (style.getPropertyValue('--tw-ring-offset-width') || style.getPropertyValue('--tw-border-style')) return true;
  const sample = [...queryIn(root, '[class]')].slice(0, CLASSES_SAMPLED);
  return sample.filter((element) => UTILITY_CLASS.test(attr(element, 'class') ?? '')).length >= MIN_UTILITY_USERS;
}

// The refs that a screenshot draws on its controls.

import { describe } from '../describe.js';
import { containsDeep, isVisible, parentOf, queryDeep, rectOf } from '../dom.js';
import { draw } from '../inspect/overlay.js';
import { Survey } from '../outline/survey.js';
import { elementOf, hasNumber, numberOf } from '../refs.js';

const COLOR = '#d6006e';

/**
 * @param {boolean} wholePage
 * @param {number} limit
 * @returns {{number: number, label: string}[]}
 */
export function controls(wholePage, limit) {
  const found = [];
  const survey = new Survey();
  for (const element of queryDeep('*')) {
    if (found.length === limit) break;
    const { left, top, right, bottom } = rectOf(element);
    const inView = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    if ((inView || wholePage) && hasRef(element, survey) && isVisible(element) && !(inView && isCovered(element))) {
      found.push({ number: numberOf(element), label: describe(element) });
    }
  }
  return found;
}

/**
 * @param {Element} element
 * @param {Survey} survey
 * @returns {boolean} Whether an outline gives it a ref, or has.
 */
function hasRef(element, survey) {
  const parent = parentOf(element);
  const { control, role } = survey.of(element, parent !== null && getComputedStyle(parent).cursor === 'pointer');
  return control || role === 'img' || role === 'canvas' || (role !== '' && role !== 'heading' && hasNumber(element));
}

/** @param {Element} element */
function isCovered(element) {
  const { x, y, width, height } = rectOf(element);
  const root = /** @type {Document} */ (Node.prototype.getRootNode.call(element));
  const top = root.elementFromPoint(x + width / 2, y + height / 2);
  return top !== null && !containsDeep(element, top) && !containsDeep(top, element) && !top.closest('label');
}

/**
 * @param {string} layer
 * @param {Record<string, number>} numbers By ref.
 */
export function drawRefs(layer, numbers) {
  const marks = Object.entries(numbers).map(([label, number]) => ({ label, element: elementOf(number) }));
  draw(layer, marks, COLOR);
}

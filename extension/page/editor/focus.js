// Gives an editor the focus. It stands apart so that a reading ships none of what aiming needs.

import { ready } from '../act/aim.js';
import { describe } from '../describe.js';
import { activeElement, containsDeep } from '../dom.js';
import { Fault } from '../fault.js';
import { surfaceOf } from './find.js';

/** @param {Element} input */
export async function focusEditor(input) {
  await ready(surfaceOf(input), { enabled: true, loosely: true });
  HTMLElement.prototype.focus.call(input, { preventScroll: true });
  const focused = activeElement();
  if (!focused || !containsDeep(surfaceOf(input), focused)) {
    throw new Fault('no_effect', `${describe(input)} does not take the focus`, 'Click it first.');
  }
}

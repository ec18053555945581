// Enters a stored secret, in the same task as its field takes the focus.

import { describe } from '../describe.js';
import { Fault } from '../fault.js';
import { numberOf } from '../refs.js';
import { markSecret } from '../secrets.js';
import { resolve } from '../target.js';
import { beginFill, fieldOf, kindOf, readBack, takeFocus } from './field.js';

/**
 * @param {import('../target.js').Query} query
 * @param {string} value
 */
export async function enterSecret(query, value) {
  const field = fieldOf(resolve(query));
  if (kindOf(field) !== 'text') {
    throw new Fault('wrong_element', `${describe(field)} is no plain text field`, 'Give the input that asks for it.');
  }
  const own = { number: numberOf(field) };
  await beginFill(own, '');
  markSecret(field);
  takeFocus(field);
  // The input event that this causes is trusted.
  Document.prototype.execCommand.call(document, 'insertText', false, value);
  const reading = await readBack(own, value, true);
  // A secret has no other right form.
  return { ...reading, differs: false, lost: reading.lost || (reading.differs && field.matches('[type=password]')) };
}

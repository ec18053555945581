// Builds files from bytes, and gives them to an input or drops them. No path on the browser's
// machine is ever involved.

import { describe } from '../describe.js';
import { closestDeep, is, queryDeep, rootsIn } from '../dom.js';
import { Fault } from '../fault.js';
import { numberOf } from '../refs.js';
import { isDisabled } from '../states.js';
import { resolve } from '../target.js';
import { ready } from './aim.js';
import { announceChange } from './field.js';
import { elementAt } from './reach.js';

const FILE_INPUT = 'input[type=file]';

/** @type {{name: string, type: string, pieces: Blob[]}[]} */
let staged = [];

/**
 * @param {import('../target.js').Query} query
 * @returns {{number: number, label: string, input: number, pressable: boolean}} With its file input's number, or 0.
 */
export function inspectTarget(query) {
  const element = resolve(query);
  const labelled = element instanceof HTMLLabelElement ? element.control : null;
  const inside = queryDeep(FILE_INPUT, rootsIn(element));
  const input = [element, labelled, inside.length === 1 ? inside[0] : null].find(
    (each) => each && is(each, FILE_INPUT),
  );
  const pressable = closestDeep(element, 'button,a,input,[role=button],[role=menuitem]') !== null;
  return { number: numberOf(element), label: describe(element), input: input ? numberOf(input) : 0, pressable };
}

/** @param {{name: string, type: string}[]} files */
export function stage(files) {
  staged = files.map((file) => ({ ...file, pieces: [] }));
}

/**
 * @param {number} index
 * @param {string} base64
 */
export function addPiece(index, base64) {
  const bytes =
    /** @type {any} */ (Uint8Array).fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
  // A blob lives outside the page's heap, and on disk when it is large.
  staged[index].pieces.push(new Blob([bytes]));
}

function transfer() {
  const data = new DataTransfer();
  for (const { name, type, pieces } of staged) data.items.add(new File(pieces, name, { type }));
  return data;
}

/**
 * @param {HTMLInputElement} input It may be outside the document, as a picker's often is.
 * @param {number} count
 * @returns {boolean} Whether it takes a folder.
 */
export function checkInput(input, count) {
  if (isDisabled(input)) throw new Fault('disabled', 'the file input is disabled');
  if (count > 1 && !input.multiple && !input.webkitdirectory)
    throw new Fault('invalid_params', 'the file input takes one file', 'Give one at a time.');
  return input.webkitdirectory;
}

/** @param {HTMLInputElement} input */
export function giveFiles(input) {
  input.files = transfer().files;
  staged = [];
  announceChange(input);
}

/**
 * @param {import('../target.js').Query} query
 * @returns {Promise<boolean>} Whether the page took the drop.
 */
export async function dropFiles(query) {
  const zone = resolve(query);
  const { point } = await ready(zone, { enabled: true, loosely: true });
  const init = {
    dataTransfer: transfer(),
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: point.x,
    clientY: point.y,
  };
  /** @param {string} type */
  const taken = (type) => !(elementAt(point) ?? zone).dispatchEvent(new DragEvent(type, init));
  taken('dragenter');
  // As in a real drag, only a page that cancels dragover gets a drop.
  if (!taken('dragover')) {
    taken('dragleave');
    return false;
  }
  return taken('drop');
}

// The modules of page/ that need no document.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clip, collapse, quote } from '../page/strings.js';
import { toJson } from '../page/to-json.js';

globalThis.Node = class {};
globalThis.Element = class {};

const copied = (value, maxSize = 1000) => JSON.parse(JSON.stringify(toJson.call(value, maxSize)));

test('text collapses to one line, without invisible hints', () => {
  assert.equal(collapse(' Pay\u00adment\n\t\u0007due \u202enow\u200b '), 'Payment due now');
});

test('a clip counts code points, marks its cut, and splits no pair', () => {
  assert.equal(clip('abc', 3), 'abc');
  assert.equal(clip('ab cd', 4), 'ab…');
  assert.equal(clip('😀😀😀', 3), '😀😀😀');
  assert.equal(clip('😀😀😀😀', 3), '😀😀…');
  assert.equal(clip('a\ud83d', 3), 'a\ufffd');
});

test('a quotation stays on one line', () => {
  assert.equal(quote('a"\n\u2028\u0085'), String.raw`"a\"\n\u2028\u0085"`);
});

test("a script's value becomes what JSON can hold", () => {
  const value = {
    big: 1n,
    nan: Number.NaN,
    gone() {},
    list: [undefined],
    map: new Map([['a', 1]]),
    at: new Date(0),
    error: new Error('no'),
  };
  assert.deepEqual(copied(value).value, {
    big: '1',
    nan: null,
    list: [null],
    map: [['a', 1]],
    at: '1970-01-01T00:00:00.000Z',
    error: 'Error: no',
  });
});

test('a cycle is named by its path, and a repeat is none', () => {
  const shared = { list: [] };
  assert.deepEqual(copied([shared, shared]).value, [shared, shared]);
  shared.list.push(shared);
  assert.deepEqual(copied(shared), { problem: 'cycle', path: 'value.list[0]' });
});

test('an endless value ends at the limit', () => {
  assert.equal(copied({ [Symbol.iterator]: () => ({ next: () => ({ value: 1 }) }) }).problem, 'size');
});

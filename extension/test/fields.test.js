import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isReformatting } from '../page/act/likeness.js';
import { findReused } from '../page/refs/reuse.js';
import { amountIn } from '../page/table/amounts.js';

for (const [isKept, ...pairs] of [
  [
    true,
    '5551234567|(555) 123-4567',
    '01711234567|+49 171 1234567',
    'ab-12|AB12',
    '1200.5|$1,200.50',
    '1200,5|1.200,50 €',
  ],
  [
    true,
    '5|5.00',
    '2026-12-31|12/31/2026',
    '2026-12-31|Dec 31, 2026',
    ' Ada |Ada',
    '4111111111111111|4111 1111 1111 1111',
    '|',
  ],
  [true, '1226|12/26', '123456789|123-456-789', '12345678901|123.456.789-01'],
  [
    false,
    'Ada|',
    'abcdef|abc',
    'a1b2|12',
    '-5|5',
    '1.5|15',
    '1250|12.50',
    '150|100',
    'new|new old text',
    '1|11',
    '|left',
    '?!|',
    'a+b@x.test|ab@x.test',
    'C++|C',
    'hunter2!#|hunter2',
    "O'Brien|OBrien",
  ],
]) {
  for (const pair of pairs)
    test(`${pair} is ${isKept ? 'kept' : 'lost'}`, () => assert.equal(isReformatting(...pair.split('|')), isKept));
}

for (const [text, mark, amount] of [
  ['1.200,50 €', ',', 1200.5],
  ['1.200,50', '.', 1200.5],
  ['$1,200.50', '.', 1200.5],
  ['1.200', ',', 1200],
  ['1.200', '.', 1.2],
  ['0,125', '.', 0.125],
  ['1 200 000,5', ',', 1200000.5],
  ['-$3.5', ',', -3.5],
  ['.5', '.', 0.5],
  ['12 kg', '.', 12],
  ['31.12.2026', ',', Number.NaN],
  ['2026-12-31', '.', Number.NaN],
]) {
  test(`${text}, where ${mark} is decimal`, () => assert.equal(amountIn(text, mark), amount));
}

/** Items are joined by |. A ! marks the one that the agent toggled. */
function reused(before, now) {
  const [was, is] = [before.split('|'), now.split('|')];
  const seen = was
    .slice(0, is.length)
    .map((text, at) => ({ before: text.replace('!', ''), now: is[at], toggled: text.endsWith('!') }));
  return findReused(seen, is, was.length !== is.length)
    .map(Number)
    .join('');
}

for (const [what, before, now, want] of [
  ['an item is put first', 'a.txt|b.txt', 'new.txt|a.txt|b.txt', '11'],
  ['the first is removed', 'Anna!|Bert|Cleo', 'Bert|Cleo', '11'],
  ['it is sorted', 'Row 1|Row 2|Row 3', 'Row 3|Row 2|Row 1', '101'],
  ['another folder is shown', 'notes.md 2 days ago|todo.md 3 days ago', 'main.go 2 days ago|util.go 3 days ago', '11'],
  ['the next page has other numbers', 'Order 101 Delete|Order 102 Delete', 'Order 103 Delete|Order 104 Delete', '11'],
  ['readings change', 'Sensor 1 20.5|Sensor 2 25', 'Sensor 1 21|Sensor 2 24.5', '00'],
  ['only ages differ', 'Build 2 min ago|Build 5 min ago', 'Build 3 min ago|Build 6 min ago', '00'],
  ['times tick', 'Anna a minute ago|Bert just now', 'Anna 2 minutes ago|Bert a minute ago', '00'],
  ['a counter counts', 'Likes 1|Share', 'Likes 2|Share', '00'],
  ['one changes its state', 'Anna Open|Bert Paid', 'Anna Paid|Bert Paid', '00'],
  ['all change their state', 'Anna Open|Bert Open', 'Anna Paid|Bert Paid', '00'],
  ['a label is toggled', 'Play!|Pause', 'Pause|Play', '00'],
  ['a toggle adds a button', 'Edit!|Share', 'Save|Share|Cancel', '00'],
]) {
  test(`in a list, ${what}`, () => assert.equal(reused(before, now), want));
}

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Patience } from '../page/table/patience.js';

const FRAME_MS = 20;

/** Returns a function that reads one screen of three rows, and gives them and how long it waited. */
function reader(t) {
  const patience = new Patience();
  let [now, screens] = [0, 0];
  t.mock.method(performance, 'now', () => now);
  return (rowAt) => {
    const [began, first, isDone] = [now, 3 * screens++, patience.watchScreen()];
    const look = () => [0, 1, 2].map((at) => rowAt(now - began, first + at));
    while (!isDone(look())) now += FRAME_MS;
    for (const row of look()) patience.accept(row);
    return { last: look()[2], waited: now - began };
  };
}

const plain = (_, n) => [`A-${n}`, 'open'];

test('a grid that draws its cells at once is waited for only at first', (t) => {
  const read = reader(t);
  const ticking = (ms, n) => [`A-${n}`, `${ms} €`];
  assert.deepEqual(
    [read(ticking), read(ticking), read(ticking)].map(({ waited }) => waited),
    [400, 400, 0],
  );
});

test('a placeholder on the first screens is outwaited on the later ones', (t) => {
  const read = reader(t);
  read(plain);
  const deferred = (ms, n) => [`A-${n}`, ms < 150 ? 'Loading' : 'paid'];
  assert.deepEqual(
    [read(deferred).last, read(deferred).last],
    [
      ['A-5', 'paid'],
      ['A-8', 'paid'],
    ],
  );
});

for (const [name, early] of Object.entries({
  'a column': ['A', ''],
  'a row': ['', ''],
  'a row of placeholders': ['…', '…'],
})) {
  test(`${name} that comes late is waited for at any depth, and slows no other screen`, (t) => {
    const read = reader(t);
    for (let screen = 0; screen < 5; screen++) read(plain);
    assert.deepEqual(
      read((ms, n) => (ms < 2000 ? early : plain(ms, n))),
      { last: ['A-17', 'open'], waited: 2000 },
    );
    assert.equal(read(plain).waited, 0);
  });
}

test("the data's own gaps are waited for once", (t) => {
  const read = reader(t);
  read(plain);
  read(plain);
  const gap = (ms, n) => (n % 3 ? plain(ms, n) : [`A-${n}`, '']);
  const blank = () => ['', ''];
  assert.deepEqual(
    [gap, gap, blank, blank].map((rowAt) => read(rowAt).waited),
    [400, 0, 3020, 0],
  );
});

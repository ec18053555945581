import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LEFT_OUT, Pacer } from '../worker/pacer.js';

function setUp(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const socket = { sent: [], unsent: 0 };
  const pacer = new Pacer(1, {
    sendTexts: (texts) => socket.sent.push(...texts.map((text) => JSON.parse(text))),
    unsentBytes: () => socket.unsent,
  });
  const add = (method, params = {}) => pacer.add({ method, tab: 1, params });
  const log = (value, type = 'log') => add('Runtime.consoleAPICalled', { type, args: [{ value }] });
  const lines = () => socket.sent.flatMap(({ params }) => params.args?.[0].value ?? []);
  const dropped = (kind) =>
    socket.sent.filter(({ method }) => method === 'events.dropped').reduce((sum, { params }) => sum + params[kind], 0);
  return { socket, pacer, add, log, lines, dropped };
}

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

test('of a flood, the newest lines and the first errors arrive, and the rest are counted', (t) => {
  const { pacer, log, lines, dropped } = setUp(t);
  for (const n of numbers(1, 5000)) log(n, n === 100 ? 'error' : 'log');
  assert.deepEqual(lines(), numbers(1, 40));
  pacer.flush();
  assert.deepEqual(lines(), [...numbers(1, 40), 100, ...numbers(4002, 5000)]);
  assert.equal(lines().length + dropped('console'), 5000);
});

test('what is held arrives by itself, and socket messages do not push out console lines', (t) => {
  const { add, log, lines, dropped } = setUp(t);
  for (const n of numbers(1, 100)) log(n);
  for (const _ of numbers(1, 1200)) add('Network.webSocketFrameReceived', { response: { payloadData: 'x' } });
  for (const _ of numbers(1, 30)) t.mock.timers.tick(100);
  assert.deepEqual(lines(), numbers(1, 100));
  assert.equal(dropped('messages'), 200);
});

test('a dialog or a navigation comes at once, after all that was before it', (t) => {
  const { socket, add, log } = setUp(t);
  for (const n of numbers(1, 2000)) {
    log(n);
    add('Network.requestWillBeSent');
  }
  add('Page.javascriptDialogOpening');
  const methods = socket.sent.map(({ method }) => method);
  assert.equal(methods.at(-1), 'Page.javascriptDialogOpening');
  assert.equal(methods.filter((method) => method.startsWith('Network.')).length, 2000);
  assert.equal(socket.sent.findLast(({ params }) => params.args).params.args[0].value, 2000);
});

test("long texts are cut, but not an error's stack, and a message keeps its size", (t) => {
  const { socket, add, log } = setUp(t);
  const long = 'é'.repeat(100_000);
  log(long);
  add('Runtime.exceptionThrown', {
    exceptionDetails: { exception: { description: `${long}\n    at save (a.js:1:2)` } },
  });
  add('Network.eventSourceMessageReceived', { data: long });
  assert.ok(JSON.stringify(socket.sent).length < 15_000);
  assert.match(socket.sent[1].params.exceptionDetails.exception.description, /é…\n {4}at save/);
  assert.equal(socket.sent[2].params.size, 200_000);
});

test("a CDP client's tab loses nothing until the broker is behind, and then it is told", (t) => {
  const { socket, pacer, log, lines, dropped } = setUp(t);
  const long = 'x'.repeat(100_000);
  pacer.isWhole = true;
  for (const n of numbers(1, 5000)) log(n);
  log(long);
  assert.deepEqual(lines(), [...numbers(1, 5000), long]);
  socket.unsent = 5 << 20;
  for (const _ of numbers(1, 300)) log(long);
  pacer.flush();
  assert.ok(dropped('console') > 100);
  assert.equal(lines().length + dropped('console'), 5301);
});

test('only the tab that filled the socket has run away', (t) => {
  const { socket, pacer, add } = setUp(t);
  socket.unsent = 65 << 20;
  add('Runtime.bindingCalled', { payload: 'x' });
  assert.equal(pacer.hasRunAway, false);
  add('Runtime.bindingCalled', { payload: 'x'.repeat(33 << 20) });
  assert.equal(pacer.hasRunAway, true);
});

test("a page's count of the lines that it dropped is passed on, unless it is no count", (t) => {
  const { add, log, lines, dropped } = setUp(t);
  for (const count of [70, -5, 1e300, '9']) {
    add('Runtime.consoleAPICalled', { type: 'debug', args: [{ value: LEFT_OUT }, { value: count }] });
  }
  log(1);
  assert.deepEqual([lines(), dropped('console')], [[1], 70]);
});

test("a run's progress keeps its place among requests and lines, and leaves with the next reply", (t) => {
  const { socket, pacer, add, log } = setUp(t);
  for (const n of numbers(1, 41)) log(n);
  add('Runtime.bindingCalled', { name: 'tabwireRunProgress' });
  assert.equal(socket.sent.length, 40);
  pacer.flush('{"id": 1}');
  assert.deepEqual(
    socket.sent.slice(40).map(({ method, id }) => method ?? id),
    ['Runtime.consoleAPICalled', 'Runtime.bindingCalled', 1],
  );
});

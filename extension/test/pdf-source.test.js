// The second fetch of a PDF, by which the broker gets its bytes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ownBytes } from '../page/read/source.js';

const MIB = 1 << 20;
const LONG = 60_000;

globalThis.location = { href: 'https://app.test/report.pdf' };
// It gives the size in place of the Base64.
globalThis.FileReader = class {
  readAsDataURL(blob) {
    this.result = `data:,${blob.size}`;
    this.onload();
  }
};

/** Serves a body a MiB at a time, and only as it is read. */
function serve(t, mebibytes) {
  const served = { mebibytes: 0, cancelled: false };
  const source = {
    pull(stream) {
      if (served.mebibytes === mebibytes) return stream.close();
      served.mebibytes++;
      stream.enqueue(new Uint8Array(MIB));
    },
    cancel() {
      served.cancelled = true;
    },
  };
  t.mock.method(globalThis, 'fetch', async () => new Response(new ReadableStream(source, { highWaterMark: 0 })));
  return served;
}

const failsWith = (code) => (error) => error.fault?.code === code;

test('a PDF of 20 MiB is read whole', async (t) => {
  serve(t, 20);
  assert.equal(await ownBytes(LONG), String(20 * MIB));
});

test('a larger PDF is read no further than the limit', async (t) => {
  const served = serve(t, 40);
  await assert.rejects(ownBytes(LONG), failsWith('too_large'));
  assert.deepEqual(served, { mebibytes: 21, cancelled: true });
});

test("a PDF that stalls is dropped when the call's time is up", async (t) => {
  const deadline = new AbortController();
  const timeout = t.mock.method(AbortSignal, 'timeout', () => deadline.signal);
  t.mock.method(globalThis, 'fetch', async (_, { signal }) => {
    const source = {
      start: (stream) => signal.addEventListener('abort', () => stream.error(signal.reason)),
      pull: () => deadline.abort(),
    };
    return new Response(new ReadableStream(source));
  });
  await assert.rejects(ownBytes(1234), failsWith('timeout'));
  assert.deepEqual(timeout.mock.calls[0].arguments, [1234]);
});

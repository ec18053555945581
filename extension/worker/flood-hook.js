// The page's half of floods.js. It is copied alone into the page's own world, so it may use nothing outside itself.

/**
 * Holds a flood's newest lines in the page until they are asked for, or it ends.
 * @param {string} key Names the function that releases them.
 * @param {string} leftOut Opens the line that counts the others.
 * @param {number} lineLength A longer line counts as several.
 * @returns {Promise<void>} Resolves once the console is as it was.
 */
export function holdFlood(key, leftOut, lineLength) {
  const BEAT_MS = 250;
  const CALM_LINES_A_SECOND = 500;
  /** Until more come in one beat, nothing is held. */
  const LINES_A_BEAT = 100;
  /** These pass even then, so that an action names its errors. */
  const ERRORS_A_BEAT = 10;
  const MAX_LINES = 1000;
  const MAX_LENGTH = 10 << 20;

  /** @type {any} */
  const [global, output] = [globalThis, console];
  /** @type {{name: string, args: unknown[], length: number}[]} */
  const held = [];
  let [heldLength, dropped, droppedErrors, hasEnded] = [0, 0, 0, false];
  const newBeat = () => ({ began: performance.now(), load: 0, lines: 0, errors: 0 });
  let beat = newBeat();

  // A method that the page has replaced may do more than log.
  const natives = Object.fromEntries(
    ['log', 'debug', 'info', 'warn', 'error', 'trace', 'dir', 'table']
      .map((name) => [name, output[name]])
      .filter(([, method]) => /\[native code\]/.test(String(method))),
  );

  /** @type {(name: string, args: unknown[]) => void} */
  const hold = (name, args) => {
    if (hasEnded) return natives[name](...args);
    let length = 0;
    for (const arg of args) if (typeof arg === 'string') length += arg.length;
    beat.load += 1 + length / lineLength;
    held.push({ name, args, length });
    heldLength += length;
    while (held.length > MAX_LINES || (held.length > 1 && heldLength > MAX_LENGTH)) {
      const [oldest] = held.splice(0, 1);
      heldLength -= oldest.length;
      dropped++;
      if (oldest.name === 'error') droppedErrors++;
    }
  };

  /** @param {string} name */
  const mayPass = (name) =>
    (held.length === 0 && ++beat.lines <= LINES_A_BEAT) || (name === 'error' && ++beat.errors <= ERRORS_A_BEAT);

  /** @type {(name: string, value: unknown) => void} */
  const put = (name, value) => {
    Object.defineProperty(output, name, { value, writable: true });
  };

  // A getter, so that a line which passes keeps its own source place.
  const getters = Object.keys(natives).map((name) => {
    const holder = (/** @type {unknown[]} */ ...args) => hold(name, args);
    const get = () => (mayPass(name) ? natives[name] : holder);
    Object.defineProperty(output, name, { get, set: (value) => put(name, value) });
    return { name, get };
  });

  const release = (most = MAX_LINES) => {
    if (dropped > 0) (natives.debug ?? Object.values(natives)[0])(leftOut, dropped, droppedErrors);
    [dropped, droppedErrors] = [0, 0];
    for (const { name, args, length } of held.splice(0, most)) {
      heldLength -= length;
      natives[name](...args);
    }
  };

  return new Promise((resolve) => {
    const end = () => {
      hasEnded = true;
      clearInterval(timer);
      global.removeEventListener('pagehide', end);
      delete global[Symbol.for(key)];
      for (const { name, get } of getters) {
        if (Object.getOwnPropertyDescriptor(output, name)?.get === get) put(name, natives[name]);
      }
      release();
      resolve();
    };
    const timer = setInterval(() => {
      if (beat.load < ((performance.now() - beat.began) * CALM_LINES_A_SECOND) / 1000) release(2 * LINES_A_BEAT);
      if (held.length === 0 && beat.load === 0) end();
      beat = newBeat();
    }, BEAT_MS);
    global.addEventListener('pagehide', end);
    global[Symbol.for(key)] = (/** @type {boolean} */ forGood) => (forGood ? end() : release());
  });
}

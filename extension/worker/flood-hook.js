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
  /** Until more come in one beat, nothing is held. */
  const LINES_A_BEAT = 100;
  /** Errors that are not the flood's own pass even then, so that an action can name them. */
  const NEW_ERRORS_A_BEAT = 10;
  const MAX_ERROR_KINDS = 100;
  const MAX_LINES = 1000;
  const MAX_LENGTH = 10 << 20;
  /** Nothing that a page logs as it goes gets out, so it holds nothing once it is about to. */
  const LEAVING_MS = 2000;

  /** @type {any} */
  const [global, output] = [globalThis, console];
  /** @type {{write: () => void, isError: boolean, length: number}[]} */
  const held = [];
  let [heldLength, dropped, droppedErrors, passingUntil] = [0, 0, 0, 0];
  const newBeat = () => ({ began: performance.now(), load: 0, newErrors: 0, errorKinds: new Set() });
  let [beat, lastBeat] = [newBeat(), newBeat()];

  // A method that the page has replaced may do more than log.
  const natives = ['debug', 'log', 'info', 'warn', 'error', 'trace', 'dir', 'table']
    .map((name) => ({ name, native: output[name] }))
    .filter(({ native }) => /\[native code\]/.test(String(native)));

  /** @param {unknown[]} args */
  const isNewError = (args) => {
    const texts = args.map((arg) => (arg instanceof Error ? arg.message : typeof arg === 'string' ? arg : ''));
    const kind = texts
      .map((text) => String(text).slice(0, 100))
      .join()
      .replace(/\d+/g, '');
    const isKnown = beat.errorKinds.has(kind) || lastBeat.errorKinds.has(kind);
    if (beat.errorKinds.size < MAX_ERROR_KINDS) beat.errorKinds.add(kind);
    return !isKnown && ++beat.newErrors <= NEW_ERRORS_A_BEAT;
  };

  /** @type {(write: () => void, isError: boolean, args: unknown[]) => void} */
  const take = (write, isError, args) => {
    let length = 0;
    for (const arg of args) if (typeof arg === 'string') length += arg.length;
    beat.load += 1 + length / lineLength;
    const isCalm = held.length === 0 && beat.load <= LINES_A_BEAT;
    if ((isError && isNewError(args)) || isCalm || performance.now() < passingUntil) return write();
    held.push({ write, isError, length });
    heldLength += length;
    while (held.length > MAX_LINES || (held.length > 1 && heldLength > MAX_LENGTH)) {
      const [oldest] = held.splice(0, 1);
      heldLength -= oldest.length;
      dropped++;
      if (oldest.isError) droppedErrors++;
    }
  };

  const hooks = natives.map(({ name, native }) => {
    output[name] = (/** @type {unknown[]} */ ...args) => take(() => native(...args), name === 'error', args);
    return { name, native, hook: output[name] };
  });

  const release = (most = MAX_LINES) => {
    if (dropped > 0) natives[0].native(leftOut, dropped, droppedErrors);
    [dropped, droppedErrors] = [0, 0];
    for (const { write, length } of held.splice(0, most)) {
      heldLength -= length;
      write();
    }
  };

  const prepareToLeave = () => {
    passingUntil = performance.now() + LEAVING_MS;
    release();
  };

  return new Promise((resolve) => {
    const end = () => {
      passingUntil = Number.POSITIVE_INFINITY;
      clearInterval(timer);
      global.removeEventListener('beforeunload', prepareToLeave);
      global.removeEventListener('pagehide', end);
      delete global[Symbol.for(key)];
      for (const { name, native, hook } of hooks) if (output[name] === hook) output[name] = native;
      release();
      resolve();
    };
    const timer = setInterval(() => {
      const hasEbbed = beat.load <= (LINES_A_BEAT * (performance.now() - beat.began)) / BEAT_MS;
      release(hasEbbed ? 2 * LINES_A_BEAT : 0);
      if (hasEbbed && held.length === 0) end();
      [beat, lastBeat] = [newBeat(), beat];
    }, BEAT_MS);
    global.addEventListener('beforeunload', prepareToLeave);
    global.addEventListener('pagehide', end);
    global[Symbol.for(key)] = (/** @type {boolean} */ forGood) => (forGood ? end() : release());
  });
}

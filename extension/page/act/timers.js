// Whether the page has put work off. Timer ids count up across worlds, so a gap in them is the page's doing.

/** A page whose scripts are off runs no timers. */
const TIMER_LIMIT_MS = 250;

let ownTimers = 0;
let ownFrames = 0;
let timersAtInput = 0;

/** @returns {number} How many timers the page has set so far. */
export function timersSet() {
  const id = setTimeout(() => {});
  clearTimeout(id);
  return id - ++ownTimers;
}

/** @returns {number} How many frames the page has asked for so far. */
export function framesAsked() {
  const id = requestAnimationFrame(() => {});
  cancelAnimationFrame(id);
  return id - ++ownFrames;
}

/**
 * @param {number} limit In ms, since a page that is not being drawn gives no frames.
 * @returns {Promise<unknown>}
 */
export function frameWithin(limit) {
  ownFrames++;
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    AbortSignal.timeout(limit).addEventListener('abort', resolve);
  });
}

/** Marks the moment before input. */
export function beforeInput() {
  timersAtInput = timersSet();
}

/**
 * Lets the page's zero-delay timers run, so that a dialog or a navigation from one is reported with
 * its action. Chrome holds timers back until the next frame after input, so this waits only if there are any.
 * @returns {Promise<void>}
 */
export async function afterInput() {
  const before = timersAtInput;
  beforeInput();
  if (timersAtInput === before) return;
  ownTimers++;
  await new Promise((resolve) => {
    setTimeout(resolve);
    AbortSignal.timeout(TIMER_LIMIT_MS).addEventListener('abort', resolve);
  });
}

/** Returns once the page has drawn what a reply has brought, which takes it a task or two. */
export async function afterDrawing() {
  await frameWithin(TIMER_LIMIT_MS);
  await frameWithin(TIMER_LIMIT_MS);
}

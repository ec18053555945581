// Arc offers the calls on tab groups, and may never answer them.

export const GROUP_PATIENCE_MS = 2000;

let isSilent = false;

/**
 * Waits for work on tab groups, though not for long, and not at all while earlier work is unanswered.
 * @param {Promise<unknown>} work
 * @returns {Promise<void>} Never fails: a tab works without its group.
 */
export function brieflyAwait(work) {
  return new Promise((resolve) => {
    const giveUp = () => {
      isSilent = true;
      resolve();
    };
    const timer = setTimeout(giveUp, isSilent ? 0 : GROUP_PATIENCE_MS);
    const settle = () => {
      clearTimeout(timer);
      isSilent = false;
      resolve();
    };
    work.then(settle, settle);
  });
}

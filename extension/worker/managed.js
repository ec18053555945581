// An administrator's policy can refuse the debugger everywhere: blocked hosts, a ban on screenshots, or data loss rules.

import { Refusal } from './refusal.js';

/**
 * Chrome applies such a policy before it looks for the target, so asking for none attaches to nothing.
 * @returns {Promise<void>} Fails under such a policy.
 */
export async function checkDebuggerAllowed() {
  await chrome.debugger.attach({ targetId: 'none' }, '1.3').catch((/** @type {Error} */ { message }) => {
    // Its words are all that Chrome gives, and they are never translated.
    if (message.includes('restricted by policy')) {
      throw new Refusal('debugger_forbidden', `the browser's administrator lets no extension debug pages: ${message}`);
    }
  });
}

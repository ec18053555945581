// Has the frames of forbidden sites swallow input while the broker sends some to their tab. The broker has
// checked where it will fall, but a page can move a frame or the focus while it is on its way.

import { checkPage } from './guard.js';
import { siteOf } from './sites.js';

/** A frame that hangs must not hold up input to the rest of its page. */
const FRAME_TIMEOUT_MS = 500;

/**
 * Runs in a frame, and so can use nothing of this module.
 * @param {string} id
 */
function raise(id) {
  /** If the broker never lowers it, the person's own input must not be swallowed for long. */
  const LIMIT_MS = 3000;
  const acts = ['pointerdown', 'mousedown', 'touchstart', 'click', 'keydown', 'beforeinput', 'drop'];
  const follows = ['pointerup', 'mouseup', 'touchend', 'auxclick', 'dblclick', 'contextmenu', 'keypress', 'keyup'];
  const shield = { lowered: new AbortController(), swallowed: false };
  const began = performance.now();
  globalThis.tabwireShields ??= new Map();
  tabwireShields.set(id, shield);
  /** @param {Event} event */
  const swallow = (event) => {
    if (performance.now() - began > LIMIT_MS) return shield.lowered.abort();
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    shield.swallowed ||= acts.includes(event.type);
  };
  for (const type of [...acts, ...follows]) {
    addEventListener(type, swallow, { capture: true, passive: false, signal: shield.lowered.signal });
  }
  return false;
}

/**
 * Runs in a frame, and says whether input fell there.
 * @param {string} id
 */
function lower(id) {
  const shield = Object.hasOwn(globalThis, 'tabwireShields') ? tabwireShields.get(id) : undefined;
  if (!shield) return false;
  tabwireShields.delete(id);
  shield.lowered.abort();
  return shield.swallowed;
}

/**
 * @param {{frameId: number, parentFrameId: number, url: string}[]} frames
 * @param {string[]} urls
 * @returns {number[]} The frames on those sites, and all that they embed.
 */
export function framesWithin(frames, urls) {
  const sites = new Set(urls.map(siteOf).filter(Boolean));
  const byId = new Map(frames.map((frame) => [frame.frameId, frame]));
  /** @type {(frame: (typeof frames)[0] | undefined) => boolean} */
  const isWithin = (frame) => !!frame && (sites.has(siteOf(frame.url)) || isWithin(byId.get(frame.parentFrameId)));
  return frames.filter(isWithin).map(({ frameId }) => frameId);
}

/** @param {(id: string) => boolean} func */
function inForbiddenFrames(func) {
  return async (/** @type {import('./commands.js').Command} */ { owner, tab, params }) => {
    const tabId = checkPage(owner, tab).tab;
    const frames = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
    const late = new Promise((resolve) => setTimeout(resolve, FRAME_TIMEOUT_MS, false));
    const answers = framesWithin(frames, params.sites).map((frameId) => {
      const target = { tabId, frameIds: [frameId] };
      const running = chrome.scripting.executeScript({
        target,
        injectImmediately: true,
        func,
        args: [String(params.id)],
      });
      // Chrome's error page takes no script, and no input that matters.
      return Promise.race([running.then(([{ result }]) => result).catch(() => false), late]);
    });
    return (await Promise.all(answers)).includes(true);
  };
}

export const shieldCommands = { 'shield.raise': inForbiddenFrames(raise), 'shield.lower': inForbiddenFrames(lower) };

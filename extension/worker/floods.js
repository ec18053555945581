// Stops a console flood at its source. Chrome brings every line here through the queues that all tabs'
// commands share, so thinning it only here would be too late: other owners would wait for seconds.

import { holdFlood } from './flood-hook.js';
import { LEFT_OUT } from './pacer.js';

const KEY = 'tabwireFlood';
const HOOK_URL = 'tabwire-flood-hook';
/** By the page's clock, since the lines may come late. */
const FLOOD_LINES = 200;
const FLOOD_MS = 200;
/** Chrome takes as long over this many characters, or frames of a stack, as over one more line. */
const LINE_LENGTH = 4096;
const LINE_FRAMES = 8;
/** A page that is busy, or shows a dialog, must not hold up the reading of its log. */
const RELEASE_TIMEOUT_MS = 2000;

/** @typedef {{source: chrome.debugger.DebuggerSession, contextId: number}} Logger A document or a worker. */
/** @typedef {{began: number, load: number, held: Map<string, Logger>}} Flood */

/** @type {Map<number, Flood>} */
const floods = new Map();

/** @type {(logger: Logger, expression: string) => Promise<unknown>} */
const evaluate = ({ source, contextId }, expression) =>
  chrome.debugger
    .sendCommand(source, 'Runtime.evaluate', { expression, contextId, awaitPromise: true, silent: true })
    .catch(() => {});

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {{args: {value?: unknown}[], executionContextId: number, timestamp: number, stackTrace?: {callFrames: {url: string}[]}}} line
 *   The hook's frames are taken out of its stack.
 */
export function noteLine(source, { args, executionContextId: contextId, timestamp, stackTrace }) {
  if (stackTrace) stackTrace.callFrames = stackTrace.callFrames.filter(({ url }) => url !== HOOK_URL);
  const { tabId = -1, sessionId } = source;
  const flood = floods.get(tabId) ?? { began: 0, load: 0, held: new Map() };
  floods.set(tabId, flood);
  if (Math.abs(timestamp - flood.began) > FLOOD_MS) Object.assign(flood, { began: timestamp, load: 0 });
  flood.load += 1 + (stackTrace?.callFrames.length ?? 0) / LINE_FRAMES;
  for (const { value } of args) if (typeof value === 'string') flood.load += value.length / LINE_LENGTH;
  if (flood.load <= FLOOD_LINES) return;
  flood.load = 0;
  const [name, logger] = [`${sessionId} ${contextId}`, { source, contextId }];
  if (flood.held.has(name)) return;
  flood.held.set(name, logger);
  const script = `(${holdFlood})(...${JSON.stringify([KEY, LEFT_OUT, LINE_LENGTH])})\n//# sourceURL=${HOOK_URL}`;
  evaluate(logger, script).then(() => flood.held.delete(name));
}

/**
 * Fetches the lines that a tab's pages are holding.
 * @param {number} tab
 * @param {boolean} [forGood] Their consoles are put back too.
 * @returns {Promise<boolean>} False if one did not answer.
 */
export async function releaseLines(tab, forGood = false) {
  const loggers = [...(floods.get(tab)?.held.values() ?? [])];
  if (loggers.length === 0) return true;
  const released = loggers.map((logger) => evaluate(logger, `globalThis[Symbol.for('${KEY}')]?.(${forGood})`));
  const late = new Promise((resolve) => setTimeout(resolve, RELEASE_TIMEOUT_MS, false));
  return Promise.race([Promise.all(released).then(() => true), late]);
}

/** @param {number} tab Is losing the debugger. A hook that this does not reach ends with its flood. */
export function forgetFloods(tab) {
  releaseLines(tab, true);
  floods.delete(tab);
}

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

/** A line that takes this long to get here has held up every command behind it. */
const LATE_MS = 1000;
/** So many in a row are a flood that no hook holds, as from an endless loop. An owner that is alone delays only itself. */
const MAX_LATE_LINES = 3000;
const MAX_LATE_LINES_ALONE = 50_000;

/** @typedef {{args: {value?: unknown}[], executionContextId: number, timestamp: number, stackTrace?: {callFrames: {url: string}[]}}} Line */
/** @typedef {{source: chrome.debugger.DebuggerSession, contextId: number}} Logger A document or a worker. */
/** @typedef {{began: number, load: number, held: Map<string, Logger>}} Flood */

/** @type {Map<number, Flood>} */
const floods = new Map();

/** @type {(logger: Logger, expression: string) => Promise<unknown>} */
const evaluate = ({ source, contextId }, expression) =>
  chrome.debugger
    .sendCommand(source, 'Runtime.evaluate', { expression, contextId, awaitPromise: true, silent: true })
    .catch(() => {});

/** @param {Line} line */
function loadOf({ args, stackTrace }) {
  let load = 1 + (stackTrace?.callFrames.length ?? 0) / LINE_FRAMES;
  for (const { value } of args) if (typeof value === 'string') load += value.length / LINE_LENGTH;
  return load;
}

/**
 * Each tab's run of late lines, and when it first logged.
 * @type {Map<number, {since: number, load: number}>}
 */
const backlogs = new Map();

/**
 * @param {number} tab
 * @param {Line} line
 * @param {() => boolean} hasNeighbours Whether another owner is at work in this browser.
 * @returns {boolean} Whether only losing the debugger can stop the tab from choking Chrome's queues.
 */
export function isChoking(tab, line, hasNeighbours) {
  const now = Date.now();
  const backlog = backlogs.get(tab) ?? { since: now, load: 0 };
  backlogs.set(tab, backlog);
  // Chrome repeats old lines to each new debugger.
  const isLate = now - Math.max(line.timestamp, backlog.since) > LATE_MS;
  backlog.load = isLate ? backlog.load + loadOf(line) : 0;
  return backlog.load > MAX_LATE_LINES && (backlog.load > MAX_LATE_LINES_ALONE || hasNeighbours());
}

/**
 * @param {chrome.debugger.DebuggerSession} source
 * @param {Line} line The hook's frames are taken out of its stack.
 */
export function noteLine(source, line) {
  const { executionContextId: contextId, timestamp, stackTrace } = line;
  if (stackTrace) stackTrace.callFrames = stackTrace.callFrames.filter(({ url }) => url !== HOOK_URL);
  const { tabId = -1, sessionId } = source;
  const flood = floods.get(tabId) ?? { began: 0, load: 0, held: new Map() };
  floods.set(tabId, flood);
  if (Math.abs(timestamp - flood.began) > FLOOD_MS) Object.assign(flood, { began: timestamp, load: 0 });
  flood.load += loadOf(line);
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
  backlogs.delete(tab);
}

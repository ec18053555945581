// The userscripts that the person has let outlast their session, or is being asked to. The broker runs them.

import { grantOf } from './access.js';
import { announce } from './changes.js';
import { checkDestination, checkOwner } from './guard.js';
import { Refusal } from './refusal.js';
import { readStored, writeStored } from './store.js';

const MAX_KEPT = 16;
const MAX_SOURCE_LENGTH = 64 << 10;
/** How long a no holds before the owner may ask about any script again. */
const QUIET_MS = 60_000;

/** @typedef {{id: string, owner: string, name: string, url: string, at: string, js: string, kept: boolean}} Userscript */

/** @type {Userscript[]} */
let scripts = [];
/** @type {Map<string, number>} */
const refusals = new Map();

export async function loadUserscripts() {
  scripts = (await readStored('userscripts')) ?? [];
}

export function allUserscripts() {
  return scripts;
}

/** @param {Userscript[]} next */
function store(next) {
  scripts = next;
  const kept = scripts.filter((script) => script.kept);
  return writeStored('userscripts', kept);
}

/** @param {Userscript[]} next */
function change(next) {
  const stored = store(next);
  announce();
  return stored;
}

/** A script lasts no longer than its owner's grant. */
export function dropOrphanedUserscripts() {
  const granted = scripts.filter(({ owner }) => grantOf(owner));
  if (granted.length < scripts.length) store(granted);
}

/**
 * @param {string} owner
 * @param {string} id Of the script that the person saw.
 * @param {boolean} keep A no also removes one that was kept.
 */
export function answerUserscript(owner, id, keep) {
  const script = scripts.find((each) => each.owner === owner && each.id === id);
  if (!script) return;
  const others = scripts.filter((each) => each !== script);
  if (keep)
    return change([
      ...others.filter((each) => each.owner !== owner || each.name !== script.name),
      { ...script, kept: true },
    ]);
  if (!script.kept) refusals.set(owner, Date.now());
  return change(others);
}

/** @type {Record<string, (command: import('./commands.js').Command) => unknown>} */
export const userscriptCommands = {
  // An owner has one prompt at a time.
  'userscripts.offer': ({ owner, params: { id, name, url, at, js } }) => {
    checkOwner(owner);
    checkDestination(owner, url);
    const own = scripts.filter((script) => script.owner === owner);
    if (own.some((script) => script.id === id)) return;
    if (Date.now() - (refusals.get(owner) ?? 0) < QUIET_MS)
      throw new Refusal(
        'access_denied',
        'the person has just said no',
        'Do not ask again unless the person tells you to.',
      );
    if (js.length > MAX_SOURCE_LENGTH || own.filter((script) => script.kept && script.name !== name).length >= MAX_KEPT)
      throw new Refusal('too_large', `an owner may keep ${MAX_KEPT} scripts of ${MAX_SOURCE_LENGTH >> 10} KiB`);
    const others = scripts.filter((script) => script.owner !== owner || script.kept);
    return change([...others, { id, owner, name, url, at, js, kept: false }]);
  },
  'userscripts.remove': ({ owner, params }) => {
    checkOwner(owner);
    return change(scripts.filter((script) => script.owner !== owner || script.name !== params.name));
  },
};

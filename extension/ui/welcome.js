// The page that opens after the extension is loaded. It only shows; each decision is made in the popup.

import { commandRow } from './agents.js';
import { el, reconcile } from './dom.js';
import { ADVICE } from './prompts.js';
import { watchWorker } from './worker-link.js';

/** Chrome before 130 has no event for pinning. */
const PIN_POLL_MS = 1000;

const main = el('main', '');
let [connection, name, isPinned] = ['searching', '', false];

/**
 * @param {boolean} isDone
 * @param {string} title
 * @param {import('./dom.js').Child[]} children
 */
function step(isDone, title, ...children) {
  return el('section', `card step ${isDone ? 'done' : ''}`, el('h3', '', title), ...children);
}

function connectionStep() {
  if (connection === 'connected') return step(true, 'Connected', el('p', '', `Agents know this browser as “${name}”.`));
  const [title, advice, command] = ADVICE[connection];
  const rest = connection === 'unpaired' ? ', and type its code into tabwire’s popup.' : '.';
  return step(false, title, el('p', '', `${advice} `, el('code', '', command), rest));
}

function pinStep() {
  if (isPinned) return step(true, 'Pinned', el('p', '', 'Its icon shows when an agent asks, or is at work.'));
  const how = 'Click the puzzle piece in the toolbar, and then the pin beside tabwire.';
  return step(false, 'Pin tabwire', el('p', '', `${how} Its icon shows when an agent asks, and has Pause and Stop.`));
}

function agentStep() {
  return step(
    false,
    'Connect an agent',
    el(
      'ul',
      'agents',
      commandRow('An agent on this computer', 'tabwire install claude'),
      commandRow('One in a devcontainer, from its project’s folder', 'tabwire attach . --install claude'),
    ),
    el(
      'p',
      'detail',
      el('code', '', 'tabwire install'),
      ' lists the other agents. None can use this browser until you allow it.',
    ),
  );
}

function draw() {
  reconcile(main, [
    { key: 'connection', data: [connection, name], build: connectionStep },
    { key: 'pin', data: isPinned, build: pinStep },
    { key: 'agent', data: '', build: agentStep },
  ]);
}

async function readPin() {
  isPinned = (await chrome.action.getUserSettings()).isOnToolbar;
  draw();
}

const icon = el('img', { src: 'icons/icon.svg', alt: '' });
document.body.append(el('header', 'row', icon, el('h1', '', 'Welcome to tabwire')), main);
await readPin();
setInterval(readPin, PIN_POLL_MS);
watchWorker((state) => {
  ({ connection, name } = state);
  draw();
});

// The command that sets up each coding agent. deploy/agents/agents.go lists the same ones.

import { button, el } from './dom.js';

const COPIED_MS = 1500;
const AGENTS = [
  ['claude', 'Claude Code'],
  ['codex', 'Codex'],
  ['gemini', 'Gemini CLI'],
  ['cursor', 'Cursor'],
  ['copilot', 'VS Code Copilot'],
  ['opencode', 'OpenCode'],
  ['windsurf', 'Windsurf'],
  ['antigravity', 'Antigravity'],
  ['agents', 'Any agent that reads .agents'],
];

/**
 * @param {string} title
 * @param {string} command
 */
export function commandRow(title, command) {
  const copy = button(
    'Copy',
    'quiet',
    async () => {
      await navigator.clipboard.writeText(command);
      copy.textContent = 'Copied';
      setTimeout(() => copy.replaceChildren('Copy'), COPIED_MS);
    },
    `Copy the command for ${title}`,
  );
  return el('li', 'row', el('div', 'grow', el('div', '', title), el('code', '', command)), copy);
}

export function agentList() {
  return el(
    'details',
    'card',
    el('summary', '', 'Set up an agent'),
    el(
      'p',
      'detail',
      'Run its command where the agent runs. For a container or another machine, add ',
      el('code', '', '--install NAME'),
      ' to ',
      el('code', '', 'tabwire attach'),
      '.',
    ),
    el('ul', 'agents', ...AGENTS.map(([name, title]) => commandRow(title, `tabwire install ${name}`))),
  );
}

import { javascript } from '@codemirror/lang-javascript';
import { EditorState } from '@codemirror/state';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { basicSetup, EditorView } from 'codemirror';
import * as monaco from '../../../node_modules/monaco-editor/esm/vs/editor/editor.main.js';

const start = Array.from({ length: 500 }, (_, line) => `${'  '.repeat(line % 3)}call(${line}, { a: [] });\n`).join('');
// Its language services live in workers, which these tests do without.
window.MonacoEnvironment = { getWorker: () => new Worker('data:text/javascript,') };
const create = (id, editContext) =>
  monaco.editor.create(document.getElementById(id), { value: start, language: 'python', editContext });
const [modern, legacy] = [create('monaco', true), create('textarea', false)];
const mirror = new EditorView({
  doc: start,
  extensions: [basicSetup, javascript()],
  parent: document.getElementById('mirror'),
});
// Unlike Monaco, this does not convert the line ends of what is pasted.
window.useCRLF = (doc) =>
  mirror.setState(EditorState.create({ doc, extensions: [basicSetup, EditorState.lineSeparator.of('\r\n')] }));
window.documentOf = {
  '#monaco': () => modern.getValue(),
  '#textarea': () => legacy.getValue(),
  '#mirror': () => mirror.state.sliceDoc(),
};

const terminal = new Terminal({ rows: 5 });
terminal.open(document.getElementById('terminal'));
window.typed = '';
terminal.onData((data) => {
  window.typed += data;
});
terminal.write('$ ls\r\n  a.txt   b.txt', () => {
  window.ready = true;
});

// Reads {name: {source, script}} on stdin, and prints {name: problem} for each script that is not its source's program.
// The script is turned back into a module, and esbuild prints both in one form.

import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const WRAPPED = /^tabwire\.define\("[^"]+", function \(\) \{'use strict';(.*)\nreturn \{([^}]*)\};\}\);\n$/s;
const LOAD = /const \{([^}]*)\} = tabwire\.load\("([^"]+)"\);/g;

function unwrap(script) {
  const [, body, exports] = WRAPPED.exec(script);
  const imports = body.replace(LOAD, (_, names, file) => `import {${names.replaceAll(':', ' as')}} from "/${file}";`);
  return `${imports}\nexport {${exports}};`;
}

async function print(name, contents) {
  const keepImports = ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ path }) => ({ path: posix.resolve('/', posix.dirname(name), path), external: true }));
  const { outputFiles, metafile } = await build({
    stdin: { contents: `${contents}\nexport {};` },
    plugins: [{ name: 'keep imports', setup: keepImports }],
    bundle: true,
    format: 'esm',
    treeShaking: false,
    minifyWhitespace: true,
    legalComments: 'none',
    logLevel: 'silent',
    metafile: true,
    write: false,
  });
  return { program: outputFiles[0].text, exports: Object.values(metafile.outputs)[0].exports.join() };
}

async function compare(name, { source, script }) {
  new Script(script);
  const [wanted, got] = await Promise.all([print(name, source), print(name, unwrap(script))]);
  if (got.exports !== wanted.exports) throw new Error(`exports ${got.exports}, and its source ${wanted.exports}`);
  if (got.program !== wanted.program) throw new Error(`is another program:\n${got.program}\n${wanted.program}`);
}

const problems = {};
await Promise.all(
  Object.entries(JSON.parse(readFileSync(0, 'utf8'))).map(([name, file]) =>
    compare(name, file).catch((error) => {
      problems[name] = error.message;
    }),
  ),
);
console.log(JSON.stringify(problems));

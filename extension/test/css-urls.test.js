import assert from 'node:assert/strict';
import { test } from 'node:test';
import { urlsInCss } from '../page/patch/css-urls.js';

for (const [css, ...urls] of [
  ['a { background: url(//x/a) }', '//x/a'],
  ['background: URL( "//x/a" ), url(\'//x/b\')', '//x/a', '//x/b'],
  [String.raw`background: \75 r\6c(/\2fx/\)a)`, '//x/)a'],
  ['background: image-set("//x/a" 1x)', '//x/a'],
  ['--a: "//x/a"; background: image-set(var(--a))', '//x/a'],
  ['@import "//x/a";', '//x/a'],
  ['@property --a { initial-value: "//x/a" }', '//x/a'],
  ['background: url("//x/\\\na")', '//x/a'],
  ['background: url(//x/a', '//x/a'],
  ['a { content: "\n; background: url(//x/a) }', '//x/a'],
  ['a { content: "/*" } b { background: url(//x/a) } /* */', '//x/a'],
  ['a { background: url(/*) } b { background: url(//x/a) }', '/*', '//x/a'],
  ['a[href="//x/a"]:not([src="//x/b"])::after { content: "//x/c" } /* url(//x/d) */'],
]) {
  test(JSON.stringify(css), () => assert.deepEqual(urlsInCss(css), urls));
}

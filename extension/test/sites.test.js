import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { covered, intersect, isLoopback, parsePattern, patternFor, siteOf } from '../worker/sites.js';

// auth/site_cases_test.go runs the same cases.
const cases = JSON.parse(readFileSync(new URL('../../auth/testdata/sites.json', import.meta.url), 'utf8'));

for (const { url, site, asks, loopback = false } of cases.urls) {
  test(`the site of ${JSON.stringify(url)}`, () => {
    assert.deepEqual([siteOf(url), patternFor(url)], [site, asks]);
    if (site) assert.equal(isLoopback(site), loopback);
  });
}

for (const { text, pattern, policyOnly } of cases.patterns) {
  // In a panel, every site is a choice of its own, and cannot be typed into a list.
  test(`the pattern ${JSON.stringify(text)}`, () => assert.equal(parsePattern(text), policyOnly ? undefined : pattern));
}

for (const { pattern, covers, spares } of cases.coverage) {
  test(`what ${pattern} covers`, () => {
    const isCovered = (url) => covered([pattern], siteOf(url));
    assert.deepEqual([...covers, ...spares].filter(isCovered), covers);
  });
}

test('a blob has the site that made it', () => {
  assert.equal(siteOf('blob:https://app.test/1'), 'app.test:443');
  assert.equal(siteOf('blob:null/1'), undefined);
});

test('an intersection covers just what both patterns do', () => {
  const sites = cases.coverage.flatMap(({ covers, spares }) => [...covers, ...spares]).map(siteOf);
  for (const { pattern: a } of cases.coverage) {
    for (const { pattern: b } of cases.coverage) {
      for (const site of sites) {
        assert.equal(covered(intersect([a], [b]), site), covered([a], site) && covered([b], site), `${a} ${b} ${site}`);
      }
    }
  }
});

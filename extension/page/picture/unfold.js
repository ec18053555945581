// Lets a picture have what a pane scrolls out of sight, and what loads only once it is scrolled to. Panes are grown by
// animations, which change nothing in the document, and all is put back afterwards.

import { mainContainer } from '../act/scroll.js';
import { nextFrame } from '../act/stillness.js';
import { containsDeep, is, parentOf, queryDeep, rectOf, rootsIn } from '../dom.js';
import { resolve } from '../target.js';

/** No picture is larger. */
const MAX_SIDE = 16383;
const MAX_SCREENS = 40;
const LOAD_LIMIT_MS = 2000;
/** A smaller pane is a part of the page, and not where its content is. */
const MIN_MAIN_SHARE = 0.3;

/** @type {Animation[]} */
let growths = [];
/** @type {Map<Element, ScrollToOptions>} */
const positions = new Map();

tabwire.onRelease(fold);

/** @param {Element} element */
function ancestorsOf(element) {
  const all = [];
  for (let at = parentOf(element); at; at = parentOf(at)) all.push(at);
  return all;
}

/** @param {Element[]} panes */
function remember(panes) {
  for (const pane of panes) {
    if (!positions.has(pane)) positions.set(pane, { left: pane.scrollLeft, top: pane.scrollTop, behavior: 'instant' });
  }
}

/**
 * Everything around the pane grows with it, so the layout keeps its proportions.
 * @param {Element} pane
 * @param {number} wider
 * @param {number} taller
 */
function grow(pane, wider, taller) {
  const boxes = [pane, ...ancestorsOf(pane)].map((element) => ({
    element,
    box: is(element, 'html')
      ? new DOMRect(0, 0, Math.max(innerWidth, element.scrollWidth), Math.max(innerHeight, element.scrollHeight))
      : rectOf(element),
  }));
  for (const { element, box } of boxes) {
    const [width, height] = [
      `${Math.min(box.width + wider, MAX_SIDE)}px`,
      `${Math.min(box.height + taller, MAX_SIDE)}px`,
    ];
    const grown = {
      boxSizing: 'border-box',
      ...(wider > 0 && { minWidth: width }),
      ...(taller > 0 && { minHeight: height }),
      ...(is(element, 'html,body') && { overflowX: 'visible', overflowY: 'visible' }),
    };
    growths.push(Element.prototype.animate.call(element, [grown, grown], { duration: 0, fill: 'forwards' }));
  }
}

/**
 * @param {Element} element
 * @returns {Element[]} The panes around it that are too small to show it whole.
 */
function panesCutting(element) {
  const { width, height } = rectOf(element);
  return ancestorsOf(element).filter((pane) => {
    const { overflowX, overflowY } = getComputedStyle(pane);
    const isSmaller = width > pane.clientWidth + 1 || height > pane.clientHeight + 1;
    return (
      pane !== document.documentElement &&
      /auto|scroll|hidden|clip/.test(overflowX + overflowY) &&
      isSmaller &&
      (pane.scrollHeight > pane.clientHeight || pane.scrollWidth > pane.clientWidth)
    );
  });
}

/**
 * @param {number} top In the page.
 * @param {number} bottom
 */
async function loadLazyContent(top, bottom) {
  if (bottom - top <= innerHeight) return;
  const step = Math.max(innerHeight, (bottom - top) / MAX_SCREENS);
  for (let y = top; y < bottom; y += step) {
    scrollTo({ top: y, behavior: 'instant' });
    await nextFrame();
    await nextFrame();
  }
  const isLoading = (/** @type {Element} */ image) =>
    image instanceof HTMLImageElement && !image.complete && rectOf(image).width > 0;
  for (const began = performance.now(); performance.now() - began < LOAD_LIMIT_MS && queryDeep('img').some(isLoading); )
    await nextFrame();
}

/** @returns {Promise<string>} What the picture will still lack, if anything. */
export async function unfoldPage() {
  fold();
  const [pane, page] = [mainContainer(false), document.scrollingElement ?? document.documentElement];
  remember([page, pane, ...ancestorsOf(pane)]);
  const isMain = pane !== page && pane.clientWidth * pane.clientHeight >= MIN_MAIN_SHARE * innerWidth * innerHeight;
  if (isMain) {
    grow(pane, 0, pane.scrollHeight - pane.clientHeight);
    pane.dispatchEvent(new Event('scroll'));
  }
  await loadLazyContent(0, Math.min(page.scrollHeight, MAX_SIDE));
  page.scrollTo(isMain ? { top: 0, behavior: 'instant' } : (positions.get(page) ?? {}));
  await nextFrame();
  const hidden = isMain ? pane.scrollHeight - pane.clientHeight : 0;
  if (hidden > 1) return `the main pane has ${hidden} px more, which would not unfold`;
  return isMain && endsBlank(pane)
    ? 'the main pane draws only the part that it is scrolled to, so the rest is blank'
    : '';
}

/** @param {Element} pane */
function endsBlank(pane) {
  const leaves = queryDeep('*', rootsIn(pane)).filter((each) => each.childElementCount === 0);
  const drawn = leaves.filter((each) => each.textContent?.trim() || is(each, 'img,svg *,canvas,video,input'));
  const bottom = drawn.reduce((lowest, each) => Math.max(lowest, rectOf(each).bottom), 0);
  return drawn.length > 0 && rectOf(pane).bottom - bottom > innerHeight;
}

/** @param {Element} element Is larger than the viewport, so what is fixed there would lie across it. */
function hideFixed(element) {
  for (const other of queryDeep('*')) {
    if (
      !/fixed|sticky/.test(getComputedStyle(other).position) ||
      containsDeep(other, element) ||
      containsDeep(element, other)
    )
      continue;
    growths.push(
      Element.prototype.animate.call(other, [{ opacity: 0 }, { opacity: 0 }], { duration: 0, fill: 'forwards' }),
    );
  }
}

/**
 * @param {import('../target.js').Query} query
 * @param {{wider: number, taller: number}} [lack] For an iframe, what its own document's element needs of it.
 * @returns {Promise<{partial: string, wider: number, taller: number}>} What the picture will still lack, and what this frame does.
 */
export async function unfoldAround(query, lack) {
  fold();
  const element = resolve(query);
  remember(ancestorsOf(element));
  if (lack && Math.max(lack.wider, lack.taller) > 0) grow(element, lack.wider, lack.taller);
  for (const pane of panesCutting(element)) {
    const { width, height } = rectOf(element);
    grow(pane, width - pane.clientWidth, height - pane.clientHeight);
  }
  const { top, bottom, width, height } = rectOf(element);
  if (height > innerHeight || width > innerWidth) hideFixed(element);
  await loadLazyContent(top + scrollY, bottom + scrollY);
  if (growths.length > 0) await nextFrame();
  const view = document.scrollingElement ?? document.documentElement;
  const partial = panesCutting(element).length > 0 ? 'part of the element is cut off by what scrolls it' : '';
  return { partial, wider: width - view.clientWidth, taller: height - view.clientHeight };
}

export function fold() {
  for (const growth of growths) growth.cancel();
  for (const [pane, position] of positions) pane.scrollTo(position);
  growths = [];
  positions.clear();
}

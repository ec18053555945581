// How long to wait for a grid's cells, which it may draw empty or with a placeholder, and fill in later.

/** How long rows may take to come, as from a server. */
export const LOAD_LIMIT_MS = 3000;
/** The first screens are watched for this long, to learn whether cells change after they look finished. */
const PROBE_MS = 400;
const PROBED_SCREENS = 2;
const LAG_MARGIN = 2;
/** So few gaps in a screen are more likely the data's own. */
const FEW_GAPS = 2;
/** On a busy machine, one long frame can outlast any wait. */
const MIN_LOOKS = 2;

/** @param {string[]} row Empty, or one placeholder throughout. */
function isBlank(row) {
  const texts = row.filter(Boolean);
  return texts.length !== 1 && texts.every((text) => text === texts[0] && !/\d/.test(text));
}

/** @param {string[]} row Numbers may tick for ever, and no placeholder has one. */
function shapeOf(row) {
  return JSON.stringify(row.map((text) => /\d/.test(text) || text));
}

export class Patience {
  #screens = 0;
  /** The longest that a screen looked finished and then changed, in ms. */
  #lag = 0;
  /**
   * The columns that had text in every row so far.
   * @type {number[] | undefined}
   */
  #full;
  #hasBlankRows = false;

  /** @param {string[]} row Is taken as it is, so its gaps are no reason to wait again. */
  accept(row) {
    if (isBlank(row)) this.#hasBlankRows = true;
    else this.#full = (this.#full ?? [...row.keys()]).filter((at) => row[at]);
  }

  /** @param {string[]} row */
  #gapsIn(row) {
    if (isBlank(row)) return this.#hasBlankRows ? 0 : Infinity;
    return this.#full?.filter((at) => !row[at]).length ?? 0;
  }

  /** @returns {(rows: string[][]) => boolean} Takes a screen's new rows at each frame, and says whether to stop waiting. */
  watchScreen() {
    const isProbed = this.#screens++ < PROBED_SCREENS;
    const began = performance.now();
    let seen = { shapes: /** @type {string[]} */ ([]), gaps: 0, time: began, looks: 0 };
    return (rows) => {
      const [shapes, time] = [rows.map(shapeOf), performance.now()];
      const hasChanged = seen.shapes.some((shape, at) => shape !== (shapes[at] ?? shape));
      if (hasChanged && seen.gaps === 0) this.#lag = Math.max(this.#lag, time - seen.time);
      if (hasChanged || shapes.length !== seen.shapes.length) {
        seen = { shapes, gaps: rows.reduce((sum, row) => sum + this.#gapsIn(row), 0), time, looks: 0 };
      }
      const { gaps } = seen;
      const wait = gaps > FEW_GAPS ? Infinity : Math.max(this.#lag * LAG_MARGIN, gaps > 0 || isProbed ? PROBE_MS : 0);
      const isQuiet = wait === 0 || (seen.looks++ >= MIN_LOOKS && time - seen.time >= wait);
      return rows.length === 0 || isQuiet || time - began > LOAD_LIMIT_MS;
    };
  }
}

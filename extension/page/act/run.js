// Fills a run of native fields with no round trip between them. The broker sends every text and key at
// once, and as each takes effect, the next field is checked and given the focus. If one is not ready by
// then, the remaining input is swallowed, and the broker goes on from that field.

import { describe } from '../describe.js';
import { activeElement, rootsIn } from '../dom.js';
import { numberOf } from '../refs.js';
import { shownValue } from '../secrets.js';
import { onNextEdit } from './field.js';
import { setOptions, standBeside } from './options.js';
import { focusStep, holdsStep, planStep, SPACE } from './step.js';
import { afterInput, framesAsked, timersSet } from './timers.js';
import { hasOpened } from './watch.js';

/** A run that a dialog held up must not go on after its call has ended. */
const RUN_LIMIT_MS = 2000;
/** A handler that takes longer may have been held up by a dialog, at which a batch has stopped. */
const HANDLER_LIMIT_MS = 25;

/** @typedef {import('./step.js').Step} Step */
/** @typedef {{number: number, label: string}} Filled */
/** @typedef {{entered: Filled} | {value?: string}} News A field has got its input; or it is done, and the next begins. */

class Run {
  /** @type {Filled[]} */
  filled = [];
  /** @type {PromiseWithResolvers<Filled[]>} */
  outcome = Promise.withResolvers();
  stop = new AbortController();
  began = performance.now();
  /** A key that is pressed after this is not the run's. */
  keysUntil = Number.POSITIVE_INFINITY;
  arrived = 0;
  /**
   * The field that the next input is for, while the run holds.
   * @type {Element | undefined}
   */
  next;
  /**
   * The step whose input has arrived, until it has had its effect.
   * @type {{step: Step, field: Element} | undefined}
   */
  entering;
  /** @type {Run['entering']} The last that was counted. */
  latest;

  /** The next field's, from before its input. */
  label = '';
  /** How much the page had put off when the present step began. */
  putOff = 0;
  enteredAt = Number.POSITIVE_INFINITY;

  /**
   * @param {Step[]} steps
   * @param {import('../dom.js').Root[]} roots
   * @param {(news: News) => void} [tell] For a batch, whose every step has a result of its own.
   */
  constructor(steps, roots, tell) {
    this.tell = tell;
    this.steps = steps;
    this.roots = roots;
  }

  listen() {
    /** @type {(type: string, capture: boolean, handle: (event: any) => void) => void} */
    const on = (type, capture, handle) =>
      addEventListener(type, (event) => event.isTrusted && handle(event), { capture, signal: this.stop.signal });
    on('beforeinput', true, (event) => {
      if (this.arrived >= this.steps.length) this.stop.abort();
      else if (this.isSentText(event)) this.admit(event, (step) => !step.key && step.text === event.data);
    });
    // With no field focused, Chrome puts a text where the selection is, and this is the only event before that.
    on(
      'textInput',
      true,
      (event) => this.isSentText(event) && this.entering?.field !== activeElement() && swallow(event),
    );
    on('input', false, () => this.entering?.step.key === '' && this.advance());
    on('keydown', true, (event) => this.isSentKey(event) && this.admit(event, (step) => step.key === event.code));
    on('keyup', true, (event) => this.isSentKey(event) && this.release(event));
    on('click', true, (event) => this.isToggling(event) && this.count());
    on('change', false, (event) => this.isToggling(event) && this.advance());
    // What is entered into a page that is being left is lost. A form's submit() is first heard of as formdata.
    on('formdata', true, () => this.halt());
    /** @param {any} event */
    const onNavigate = (event) => event.destination.sameDocument || this.halt();
    /** @type {any} */ (window).navigation?.addEventListener('navigate', onNavigate, { signal: this.stop.signal });
  }

  /** @param {InputEvent} event */
  isSentText({ data }) {
    return this.steps.some(({ key, text }) => !key && text === data);
  }

  /** @param {KeyboardEvent} event */
  isSentKey({ code, timeStamp }) {
    return timeStamp < this.keysUntil && this.steps.some(({ key }) => key && key === code);
  }

  /** @param {Event} event */
  isToggling({ target }) {
    return this.entering?.step.key === SPACE && target === this.entering.field;
  }

  /**
   * @param {Event} event The first of a step's input.
   * @param {(step: Step) => boolean} isFor
   */
  admit(event, isFor) {
    const step = this.steps[this.arrived++];
    const field = this.next;
    this.next = undefined;
    this.entering = field && field === activeElement() && isFor(step) ? { step, field } : undefined;
    if (!this.entering) return swallow(event);
    if (field instanceof HTMLSelectElement) standBeside(field, step.text);
    // A checkbox counts only once it is clicked: if the page cancels the key, it is left to the mouse.
    if (step.key !== SPACE) this.count();
  }

  /** @param {KeyboardEvent} event */
  release(event) {
    const { field, step } = this.entering ?? {};
    if (field !== activeElement() || step?.key !== event.code) swallow(event);
    if (!(field instanceof HTMLSelectElement) || step?.key !== event.code) return;
    if (field.isConnected) setOptions(field, [step.text]);
    this.advance();
  }

  count() {
    const field = this.entering?.field;
    if (field) {
      const entered = { number: numberOf(field), label: this.label };
      this.filled.push(entered);
      this.latest = this.entering;
      this.tell?.({ entered });
      this.enteredAt = performance.now();
    }
    // The last field may submit the form, and a page that is left cannot say how far the run got.
    if (this.filled.length === this.steps.length) this.outcome.resolve(this.filled);
  }

  advance() {
    const step = this.steps[this.filled.length];
    const goesOn = step && performance.now() - this.began < RUN_LIMIT_MS && this.endStep();
    this.entering = undefined;
    this.next = goesOn ? focusStep(step, this.roots) : undefined;
    if (this.wasHeldUp()) this.next = undefined;
    if (this.next) this.label = describe(this.next);
  }

  wasHeldUp() {
    return this.tell !== undefined && performance.now() - this.enteredAt > HANDLER_LIMIT_MS;
  }

  /** @returns {boolean} False if a batch's step may have more to it than its input. */
  endStep() {
    if (!this.tell) return true;
    const before = this.putOff;
    this.putOff = timersSet() + framesAsked();
    if (!this.entering) return true;
    const { step, field } = this.entering;
    if (this.wasHeldUp() || this.putOff !== before) return false;
    if (!field.isConnected || !holdsStep(field, step) || hasOpened()) return false;
    this.tell({ value: step.key === SPACE ? undefined : shownValue(field) });
    return true;
  }

  /** Takes no further field, and goes on swallowing their input. */
  halt() {
    this.began = Number.NEGATIVE_INFINITY;
    this.next = undefined;
    this.outcome.resolve(this.filled);
  }
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @type {Run | undefined} */
let run;

/**
 * @param {import('./step.js').Assignment[]} assignments
 * @param {boolean} arrowsSelect
 * @param {string} binding For a batch, the broker's function that takes the news of each step.
 * @returns {string[]} For each field of the run, the key to press, or '' to send its text.
 */
export function beginRun(assignments, arrowsSelect, binding) {
  endRun();
  // Finding the shadow roots walks the whole page, so it is done once. A field in a new one ends the run.
  const roots = rootsIn();
  const steps = [];
  for (const assignment of assignments) {
    const step = planStep(assignment, arrowsSelect, roots);
    if (!step) break;
    steps.push(step);
  }
  if (steps.length < 2) return [];
  const tell = (/** @type {News} */ news) => /** @type {any} */ (globalThis)[binding](JSON.stringify(news));
  const begun = new Run(steps, roots, binding ? tell : undefined);
  begun.advance();
  if (!begun.next) return [];
  begun.listen();
  run = begun;
  // After a dialog or a timeout nobody asks for the end, and the same text may be entered again.
  onNextEdit(endRun);
  return steps.map(({ key }) => key);
}

/** @returns {Promise<Filled[]> | Filled[]} The fields that got their input. */
export function outcome() {
  return run?.outcome.promise ?? [];
}

/** For a run that was cut short. Its input may still be on its way, or Chrome may have dropped it. */
export function abandonRun() {
  run?.halt();
  if (run) run.keysUntil = performance.now();
}

/** @returns {Promise<boolean>} Whether the last field that got its input has its value, once the page has reacted. */
export async function finishRun() {
  const latest = run?.latest;
  endRun();
  await afterInput();
  return latest?.field.isConnected === true && holdsStep(latest.field, latest.step);
}

export function endRun() {
  run?.halt();
  run?.stop.abort();
  run = undefined;
}

tabwire.onRelease(endRun);

/** What page/loader.js leaves in a frame's isolated world. */
declare var tabwire: {
  /** Tells this document from every other, and marks its refs. */
  key: string;
  define(name: string, factory: () => Record<string, (...args: unknown[]) => unknown>): void;
  load(name: string): Record<string, (...args: unknown[]) => unknown>;
  call(module: string, name: string, args: unknown[]): string | Promise<string>;
  /** Set by page/act/watch.js. Each reply carries its answer: whether an action may have opened something. */
  stirred?: () => boolean;
  /** Registers what to undo when the owner loses the tab, since the broker can then no longer reach it. */
  onRelease(undo: () => void): void;
  release(): void;
};

/** What worker/banner.js leaves in a frame's isolated world. `picks` holds when each was picked. */
declare var tabwireHandoff: { id: string; shown: AbortController; picks: Map<Element, number>; mount(): void };

/** What worker/shield.js leaves in a frame's isolated world. */
declare var tabwireShields: Map<string, { lowered: AbortController; swallowed: boolean }>;

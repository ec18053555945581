// The parts of Chrome that the worker's logic touches. Import this before any of the worker's modules.

import { readFile } from 'node:fs/promises';

const RESOURCE_TYPES =
  'main_frame sub_frame stylesheet script image font object xmlhttprequest ping csp_report media websocket webtransport webbundle other';

export const browser = {
  // What outlasts the worker, and what outlasts the browser.
  session: new Map(),
  database: new Map(),
  rules: [],
  focusedWindow: { id: 1 },
  opened: [],
  tabs: [],
  reloaded: [],
  answerCommand: async () => ({}),
};

// Chrome has had this since 117, and Node.js 20 lacks it.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
};

function event() {
  const listeners = [];
  return {
    addListener: (listener) => listeners.push(listener),
    emit: (...args) => Promise.all(listeners.map((each) => each(...args))),
  };
}

globalThis.chrome = {
  runtime: { getURL: (path) => new URL(`../../${path}`, import.meta.url) },
  storage: {
    session: {
      get: async (key) => ({ [key]: structuredClone(browser.session.get(key)) }),
      set: async (items) => {
        for (const [key, value] of Object.entries(items)) browser.session.set(key, structuredClone(value));
      },
    },
  },
  declarativeNetRequest: {
    ResourceType: Object.fromEntries(RESOURCE_TYPES.split(' ').map((type) => [type.toUpperCase(), type])),
    getSessionRules: async () => browser.rules,
    updateSessionRules: async ({ removeRuleIds, addRules }) => {
      const rules = [...browser.rules.filter(({ id }) => !removeRuleIds.includes(id)), ...addRules];
      if (new Set(rules.map(({ id }) => id)).size < rules.length) throw new Error('a rule id is not unique');
      browser.rules = rules;
    },
  },
  debugger: { sendCommand: (...args) => browser.answerCommand(...args), onEvent: event() },
  scripting: { executeScript: async () => [] },
  tabs: {
    create: async (tab) => browser.opened.push(tab),
    query: async () => browser.tabs.map((id) => ({ id })),
    reload: async (id) => browser.reloaded.push(id),
    onCreated: event(),
    onRemoved: event(),
  },
  webNavigation: { onCommitted: event(), onErrorOccurred: event() },
  windows: {
    getLastFocused: async () => browser.focusedWindow,
    create: async ({ url }) => browser.opened.push({ url, windowId: 'new' }),
    update: async () => {},
  },
};

// The worker fetches only its own files here, and no test reaches a network.
globalThis.fetch = async (url) => {
  const text = await readFile(url, 'utf8');
  return { json: async () => JSON.parse(text) };
};
globalThis.WebSocket ??= { OPEN: 1 };

function succeeding(result) {
  const request = { result };
  queueMicrotask(() => request.onsuccess());
  return request;
}

const table = {
  get: (key) => succeeding(structuredClone(browser.database.get(key))),
  put: (value, key) => succeeding(browser.database.set(key, structuredClone(value))),
};
globalThis.indexedDB = { open: () => succeeding({ transaction: () => ({ objectStore: () => table }) }) };

// Copies the extension's IndexedDB database to and from JSON. It runs in the extension's origin.

function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Refuses a value that JSON would change, such as a Map, since the sample would then not be what was stored. */
function onlyPlain(key, value) {
  const stored = this[key];
  if (stored && typeof stored === 'object' && !Array.isArray(stored) && stored.constructor !== Object) {
    throw new Error(`${key} is a ${stored.constructor.name}, which JSON cannot hold`);
  }
  return value;
}

globalThis.dumpDatabase = async (name) => {
  const database = await finished(indexedDB.open(name));
  const stores = {};
  for (const storeName of database.objectStoreNames) {
    const store = database.transaction(storeName).objectStore(storeName);
    const [keys, values] = await Promise.all([finished(store.getAllKeys()), finished(store.getAll())]);
    stores[storeName] = Object.fromEntries(keys.map((key, at) => [key, values[at]]));
  }
  database.close();
  const { key } = chrome.runtime.getManifest();
  return `${JSON.stringify({ key, name, version: database.version, stores }, onlyPlain, 2)}\n`;
};

globalThis.restoreDatabase = async ({ name, version, stores }) => {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const [storeName, entries] of Object.entries(stores)) {
      const store = opening.result.createObjectStore(storeName);
      for (const [key, value] of Object.entries(entries)) store.put(value, key);
    }
  };
  (await finished(opening)).close();
};

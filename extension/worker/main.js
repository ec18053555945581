// The service worker: it keeps what the person decided, and relays the broker's commands that pass
// the guard. Chrome wakes a worker only for listeners that were added as it started, so add them here.

import { loadAccess } from './access.js';
import { watchNotifications } from './badge.js';
import { announce } from './changes.js';
import { keepConnected } from './connection.js';
import { watchDebugger } from './debugger.js';
import { watchDownloads } from './downloads.js';
import { watchGestures } from './gestures.js';
import { loadRules } from './guard.js';
import { loadHandoffs } from './handoffs.js';
import { stayWatched } from './hidden-page.js';
import { loadLeases } from './leases.js';
import { loadOpeners } from './openings.js';
import { servePanels } from './panels.js';
import { loadPolicy } from './policy.js';
import { relay, reportError } from './relay.js';
import { watchTabs } from './tab-events.js';
import { loadUserscripts } from './userscripts.js';

const WAKE_MINUTES = 0.5;

const loaded = Promise.all([
  loadAccess().then(loadUserscripts),
  loadLeases(),
  loadRules(),
  loadPolicy(),
  loadHandoffs(),
  loadOpeners(),
]);

watchDebugger();
watchDownloads();
watchGestures();
watchTabs(loaded);
servePanels(loaded);
watchNotifications();
stayWatched();
addEventListener('error', (event) => reportError(event.error));
addEventListener('unhandledrejection', (event) => reportError(event.reason));

// Starting is all that these have to cause.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create('wake', { periodInMinutes: WAKE_MINUTES });

loaded.then(announce).then(() => keepConnected(relay));

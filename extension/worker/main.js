// The service worker: it keeps what the person decided, and relays the broker's commands that pass
// the guard. Chrome wakes a worker only for listeners that were added as it started, so add them here.

import { loadAccess } from './access.js';
import { announce } from './changes.js';
import { keepConnected } from './connection.js';
import { watchDebugger } from './debugger.js';
import { watchDownloads } from './downloads.js';
import { watchFront } from './front.js';
import { watchGestures } from './gestures.js';
import { loadRules } from './guard.js';
import { loadHandoffs } from './handoffs.js';
import { stayWatched } from './hidden-page.js';
import { loadLeases } from './leases.js';
import { watchMarks } from './marks.js';
import { watchNotices } from './notices.js';
import { loadOpeners } from './openings.js';
import { servePanels } from './panels.js';
import { loadPolicy } from './policy.js';
import { watchPopups } from './popups.js';
import { relay, reportError } from './relay.js';
import { watchShareControls } from './share-controls.js';
import { watchTabs } from './tab-events.js';
import { loadUserscripts } from './userscripts.js';
import { welcomeOnce } from './welcome.js';

const WAKE_MINUTES = 0.5;

const loaded = Promise.all([
  loadAccess().then(loadUserscripts),
  loadLeases(),
  loadRules(),
  loadPolicy(),
  loadHandoffs(),
  loadOpeners(),
]);

watchFront();
watchDebugger();
watchDownloads();
watchGestures();
watchTabs(loaded);
servePanels(loaded);
watchPopups();
watchNotices(loaded);
watchShareControls(loaded);
watchMarks();
stayWatched();
addEventListener('error', (event) => reportError(event.error));
addEventListener('unhandledrejection', (event) => reportError(event.reason));

// Starting is all that these have to cause.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create('wake', { periodInMinutes: WAKE_MINUTES });

loaded
  .then(announce)
  .then(() => welcomeOnce().catch(console.error))
  .then(() => keepConnected(relay));

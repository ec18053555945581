// Every command other than a debugger's that the broker may send. Each starts with its own check.

import { ask, lapse, revoke } from './access.js';
import { askApproval, beginApproved, endApprovals } from './approvals.js';
import { arrangeCommands } from './arrange.js';
import { useClipboard } from './clipboard.js';
import { attach, createWorlds, detach } from './debugger.js';
import { discardDownload } from './downloads.js';
import { keepEventsWhole } from './events.js';
import { fenceStands } from './fence.js';
import { releaseLines } from './floods.js';
import { checkDestination, checkOwner, checkOwnTabs, checkPage, checkTab } from './guard.js';
import { endHandoffs, startHandoff } from './handoffs.js';
import { searchHistory } from './history.js';
import { jarCommands } from './jar.js';
import { checkDebuggerAllowed } from './managed.js';
import { takeBrokerState } from './mirror.js';
import { openingCommands, setOpener } from './openings.js';
import { showActivity } from './panels.js';
import { isPaired } from './popups.js';
import { keepName } from './profile.js';
import { Refusal } from './refusal.js';
import { shieldCommands } from './shield.js';
import { beginSignIn } from './sign-in.js';
import { sweep } from './sweep.js';
import { giveBack, listTabs, openTab } from './tabs.js';
import { traceCommands } from './trace.js';
import { userscriptCommands } from './userscripts.js';

/** @typedef {{owner: string, tab: number, params: any}} Command */

/** @type {Record<string, (command: Command) => unknown>} */
export const commands = {
  // One about a tab is answered after all that the tab has logged.
  ping: async ({ tab }) => ((await releaseLines(tab)) ? undefined : { withheld: true }),
  'profile.name': ({ params }) => keepName(params.name),

  'broker.brief': ({ params }) => takeBrokerState(params),
  'broker.activity': ({ params }) => showActivity(params.deeds),

  'access.ask': ({ owner, params }) => ({ no: ask(owner, params) }),
  'access.lapse': ({ owner }) => lapse(owner),
  'approval.ask': ({ owner, tab, params }) => askApproval(owner, checkTab(owner, tab).tab, params),
  'approval.begin': ({ owner, tab, params }) => beginApproved(checkTab(owner, tab).tab, params.id),
  'approval.end': ({ owner, params }) => endApprovals((each) => each.owner === owner && each.id === params.id),
  'access.forget': ({ owner }) => Promise.all([revoke(owner), setOpener(owner, false)]),
  'handoff.start': ({ owner, tab, params }) => {
    startHandoff(owner, checkTab(owner, tab).tab, params);
    return beginSignIn(tab);
  },
  'handoff.end': ({ owner, params }) => endHandoffs((handoff) => handoff.owner === owner && handoff.id === params.id),

  'forward.sweep': ({ params }) => sweep(params.origins),

  // A tab is attached before it loads anything, so its request rules are in force by then.
  'debugger.attach': ({ owner, tab }) => Promise.all([attach(checkPage(owner, tab).tab), fenceStands()]),
  'debugger.check': checkDebuggerAllowed,
  'debugger.detach': ({ owner, tab }) => detach(checkTab(owner, tab).tab),
  'debugger.rest': ({ owner, tab }) => (isPaired(checkTab(owner, tab).tab) ? undefined : detach(tab)),
  'events.whole': ({ owner, tab, params }) => keepEventsWhole(checkTab(owner, tab).tab, params.whole === true),
  'worlds.create': ({ owner, tab, params }) => createWorlds(checkPage(owner, tab).tab, params.all_frames === true),

  'clipboard.read': ({ owner }) => useClipboard(owner),
  'clipboard.write': ({ owner, params }) => useClipboard(owner, String(params.text)),
  'downloads.discard': discardDownload,

  'history.search': searchHistory,
  ...jarCommands,
  ...openingCommands,
  ...userscriptCommands,
  ...traceCommands,
  ...shieldCommands,

  ...arrangeCommands,
  'tabs.list': ({ owner }) => {
    checkOwner(owner);
    return listTabs(owner);
  },
  'tabs.open': ({ owner, params }) => {
    checkOwnTabs(owner);
    return openTab(owner, params);
  },
  'tabs.close': ({ owner, tab }) => {
    if (checkTab(owner, tab).shared) throw new Refusal('access_denied', "the tab is the person's own");
    return chrome.tabs.remove(tab);
  },
  'tabs.release': ({ owner, tab }) => giveBack(checkTab(owner, tab)),
  // For a tab that the debugger cannot reach: crashed, discarded or on a restricted page.
  'tabs.load': async ({ owner, tab, params }) => {
    checkTab(owner, tab);
    checkDestination(owner, params.url);
    await chrome.tabs.update(tab, { url: params.url });
  },
};

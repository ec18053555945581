// Keeps the broker's copy of the person's decisions current, and takes in what it says of itself.

import {
  allGrants,
  allRequests,
  grantedSites,
  hasOnce,
  isPaused,
  isPausedByBar,
  isThrowaway,
  revoke,
} from './access.js';
import { allApprovals } from './approvals.js';
import { brokerState, keepBrokerState } from './broker-state.js';
import { announce } from './changes.js';
import { send } from './connection.js';
import { fenceStands } from './fence.js';
import { allHandoffs } from './handoffs.js';
import { allOpeners, allOpenings, setOpener } from './openings.js';
import { isWatched } from './panels.js';
import { confirmedPolicy, offerPolicy, pendingLoosening, withdrawOffer } from './policy.js';
import { allUserscripts } from './userscripts.js';

/** The serial of the broker's last state whose request rules are in force. */
let briefed = 0;
let lastSent = '';

/** bridge/access.go's Access. */
export function accessState() {
  return {
    paused: isPaused(),
    paused_by_bar: isPausedByBar(),
    throwaway: isThrowaway(),
    grants: Object.fromEntries(
      allGrants().map(([owner, grant]) => [owner, { ...grant, sites: grantedSites(owner), lapses: hasOnce(grant) }]),
    ),
    requests: Object.fromEntries(allRequests()),
    handoffs: allHandoffs().map(({ id, owner, kind, state, text, returned }) => ({
      id,
      owner,
      kind,
      state,
      text,
      returned,
    })),
    approvals: allApprovals().map(({ id, state }) => ({ id, state })),
    openings: allOpenings().map(({ id, state }) => ({ id, state })),
    userscripts: allUserscripts(),
    policy: confirmedPolicy(),
    loosening: pendingLoosening() !== undefined,
    briefed,
    watched: isWatched(),
  };
}

export function tellBroker() {
  const params = accessState();
  const text = JSON.stringify(params);
  if (text !== lastSent) send({ method: 'access.changed', params });
  lastSent = text;
}

/** @param {any} told bridge/access.go's BrokerState. */
export async function takeBrokerState(told) {
  const isFirst = brokerState().serial === 0;
  if (told.serial > brokerState().serial) {
    keepBrokerState(told);
    if (!told.policy_error) offerPolicy(told.policy ?? [], told.policy_serial, isThrowaway());
    // An owner may have been revoked while this browser was closed.
    const isGone = (/** @type {string} */ owner) => isFirst && !brokerState().owners.some(({ id }) => id === owner);
    for (const [owner] of [...allGrants(), ...allRequests()]) if (isGone(owner)) revoke(owner);
    for (const owner of allOpeners().filter(isGone)) setOpener(owner, false);
    announce();
  }
  const { serial } = brokerState();
  await fenceStands();
  briefed = Math.min(serial, brokerState().serial);
  tellBroker();
}

export function forgetBroker() {
  briefed = 0;
  keepBrokerState({ serial: 0 });
  withdrawOffer();
  announce();
}

// What the broker has said of itself and its owners. bridge/access.go describes the fields.

/**
 * @typedef {object} Owner
 * @property {string} id
 * @property {string} name
 * @property {boolean} remote
 * @property {string[]} from
 * @property {string[]} scopes
 * @property {string[]} sites
 * @property {number[]} forwards
 * @property {Record<string, number>} moved
 * @property {number} isolated
 */

/** @typedef {{serial: number, owners: Owner[], ports: number[], policyError: string}} BrokerState */

/** @type {BrokerState} */
let current = { serial: 0, owners: [], ports: [], policyError: '' };

export function brokerState() {
  return current;
}

/** @param {any} told */
export function keepBrokerState(told) {
  current = {
    serial: told.serial,
    owners: (told.owners ?? []).map(complete),
    ports: told.ports ?? [],
    policyError: told.policy_error ?? '',
  };
}

/**
 * @param {Partial<Owner> & {id: string}} owner
 * @returns {Owner}
 */
function complete({ id, name, remote, from, scopes, sites, forwards, moved, isolated }) {
  return {
    id,
    name: name ?? '',
    remote: remote ?? true,
    from: from ?? [],
    scopes: scopes ?? [],
    sites: sites ?? [],
    forwards: forwards ?? [],
    moved: moved ?? {},
    isolated: isolated ?? 0,
  };
}

/** @param {string} id */
export function ownerOf(id) {
  return current.owners.find((owner) => owner.id === id) ?? complete({ id });
}

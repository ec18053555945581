// What each prompt asks, in the words that the notification and the panels share.

/** @type {Record<string, string>} */
export const CONSENTS = {
  clipboard: 'read your clipboard',
  history: 'read your history',
  windows: 'arrange your windows',
  isolated: 'start clean browsers on this computer',
};
export const TASKS = { login: 'to sign in', confirm: 'to confirm', text: 'for an answer', pick: 'to pick on the page' };
const PLACES = { own_tabs: 'open tabs of its own', tab: 'use your tab', window: 'use your window' };
/** A notification cuts a long text at its end, which is the part of a host that says whose it is. */
const MAX_NOTIFIED_HOST = 28;

/** @param {string[]} parts */
function listed(parts) {
  return new Intl.ListFormat('en-GB').format(parts);
}

/** @param {string} host */
export function endOf(host) {
  return host.length > MAX_NOTIFIED_HOST ? `…${host.slice(1 - MAX_NOTIFIED_HOST)}` : host;
}

/**
 * @param {import('./access.js').AccessRequest} request
 * @param {(site: string) => string} [show]
 * @returns {string} What follows "NAME asks to".
 */
export function wishOf({ place, sites, consents }, show = (site) => site) {
  const wishes = [
    ...(place ? [PLACES[place]] : []),
    ...(sites.length ? [`use ${listed(sites.map(show))}`] : []),
    ...consents.map((consent) => CONSENTS[consent] ?? consent),
  ];
  return listed(wishes) || 'use this browser';
}

/**
 * @param {import('./panels.js').PanelState} state
 * @returns {import('./notices.js').Prompt[]}
 */
export function waitingPrompts({ owners, handoffs, loosening }) {
  return [
    ...owners.flatMap(({ id, name, grant, request, approvals, openings, userscripts }) => {
      const isAboutPorts = grant && request && !request.place && !request.sites.length && !request.consents.length;
      const text =
        request && (isAboutPorts ? `${name} asks about a port` : `${name} asks to ${wishOf(request, endOf)}`);
      return [
        ...(text ? [{ key: `${id} ${text}`, text }] : []),
        ...approvals.map(({ id, action, site }) => ({
          key: id,
          text: `${name} asks, on ${endOf(site)}, to ${action}`,
        })),
        ...openings.map(({ id, url }) => ({ key: id, text: `${name} asks to open ${endOf(new URL(url).host)}` })),
        ...userscripts
          .filter(({ kept }) => !kept)
          .map(({ id }) => ({ key: id, text: `${name} asks to keep a script` })),
      ];
    }),
    ...handoffs.map(({ id, name, kind, tab, popup = tab }) => ({
      key: id,
      text: `${name} asks you ${TASKS[kind]}`,
      tab: popup,
    })),
    ...(loosening ? [{ key: 'policy', text: 'A looser site policy waits for you' }] : []),
  ];
}

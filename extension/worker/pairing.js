// The pairing secret, and the proofs that each side makes with it.

import { readStored } from './store.js';

/** @typedef {{port: number, secret: string, throwaway?: boolean, ticket?: string, build?: string}} Pairing */

export const STORED_PAIRING = 'pairing';
const PAIRING_VERSION = 1;
const NONCE_BYTES = 16;
const utf8 = new TextEncoder();

/**
 * The file that `tabwire setup` wrote beside the manifest, or else what a one-time code was traded for.
 * @returns {Promise<Pairing | undefined>}
 */
export async function readPairing() {
  return (await readPairingFile()) ?? readStored(STORED_PAIRING);
}

/** @returns {Promise<Pairing | undefined>} */
async function readPairingFile() {
  try {
    const pairing = await (await fetch(chrome.runtime.getURL('pairing.json'), { cache: 'no-store' })).json();
    return pairing.version === PAIRING_VERSION && pairing.secret ? pairing : undefined;
  } catch {
    return undefined;
  }
}

/** @param {Uint8Array} bytes */
function hex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function newNonce() {
  return hex(crypto.getRandomValues(new Uint8Array(NONCE_BYTES)));
}

/**
 * The port is part of a proof, so that a program on this port cannot pass on a real broker's.
 * @param {Pairing} pairing
 * @param {'broker' | 'extension' | 'pair' | 'seal'} prover
 * @param {string} extensionNonce
 * @param {string} brokerNonce
 */
export async function proof(pairing, prover, extensionNonce, brokerNonce) {
  const algorithm = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', utf8.encode(pairing.secret), algorithm, false, ['sign']);
  const claim = `tabwire ${prover} ${pairing.port} ${extensionNonce} ${brokerNonce}`;
  return hex(new Uint8Array(await crypto.subtle.sign('HMAC', key, utf8.encode(claim))));
}

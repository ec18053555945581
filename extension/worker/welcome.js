// Opens the welcome page, once in a profile.

import { isThrowaway } from './access.js';
import { readStored, writeStored } from './store.js';

export const WELCOME_PAGE = 'ui/welcome.html';

/** A profile that has an id met a broker before this page existed. */
export async function welcomeOnce() {
  if (isThrowaway() || (await readStored('welcomed')) || (await readStored('profile'))) return;
  await writeStored('welcomed', true);
  await chrome.tabs.create({ url: WELCOME_PAGE });
}

// Prints the name of each command that the worker takes, for extension/contract.

import './chrome.js';
import { commands } from '../../worker/commands.js';

console.log(Object.keys(commands).join('\n'));

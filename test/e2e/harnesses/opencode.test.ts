import { harnessContract } from './contract.js';
import { opencode } from './recipes/opencode.js';

harnessContract(opencode);

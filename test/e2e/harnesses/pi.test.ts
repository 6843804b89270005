import { harnessContract } from './contract.js';
import { pi } from './recipes/pi.js';

harnessContract(pi);

import { harnessContract } from './contract.js';
import { reasonix } from './recipes/reasonix.js';

harnessContract(reasonix);

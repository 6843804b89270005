import { harnessContract } from './contract.js';
import { claude } from './recipes/claude.js';

harnessContract(claude);

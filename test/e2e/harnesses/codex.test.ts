import { harnessContract } from './contract.js';
import { codex } from './recipes/codex.js';

harnessContract(codex);

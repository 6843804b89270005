import type { ConfigFiles, Needs } from '../ports/index.js';

export const checkedAgainstScores = (configFiles: ConfigFiles, _ports: Needs<'catalog'>): ConfigFiles => configFiles;

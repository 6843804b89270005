import { writeFileSync } from 'node:fs';
import { commandTable } from '../src/adapters/cli/commands/index.js';
import { cliReference } from '../src/adapters/cli/reference.js';

writeFileSync(new URL('../docs/cli.md', import.meta.url), cliReference(commandTable));

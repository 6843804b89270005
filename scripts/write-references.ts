import { writeFileSync } from 'node:fs';
import { commandTable } from '../src/adapters/cli/commands/index.js';
import { cliReference } from '../src/adapters/cli/reference.js';
import { configSchema } from '../src/domain/config/index.js';

const write = (name: string, text: string): void => writeFileSync(new URL(`../docs/${name}`, import.meta.url), text);

write('cli.md', cliReference(commandTable));
write('sonata.schema.json', `${JSON.stringify(configSchema, null, 2)}\n`);

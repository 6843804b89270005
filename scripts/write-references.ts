import { readFileSync, writeFileSync } from 'node:fs';
import { commandTable } from '../src/adapters/cli/commands/index.js';
import { cliReference } from '../src/adapters/cli/reference.js';
import { configSchema } from '../src/domain/config/schema.js';
import { KNOWN_TABLES, withTables } from './known-tables.js';

const page = (name: string): URL => new URL(`../docs/${name}`, import.meta.url);
const write = (name: string, text: string): void => writeFileSync(page(name), text);

write('cli.md', cliReference(commandTable));
write('sonata.schema.json', `${JSON.stringify(configSchema, null, 2)}\n`);
for (const [name, tables] of Object.entries(KNOWN_TABLES))
  write(name, withTables(readFileSync(page(name), 'utf8'), tables));

// The list of keys in docs/configuration.md, from the descriptions in the config grammar.
import type { JsonSchema } from '../src/domain/config/field.js';
import { configFile } from '../src/domain/config/grammar.js';

const code = (text: string | number): string => `\`${text}\``;

/** The keys that a value holds, and how its header is written. An older form is named, but not opened. */
function tableOf(path: string, schema: JsonSchema): { path: string; table: JsonSchema } | undefined {
  const { additionalProperties: entry, items, properties, deprecated } = schema;
  if (deprecated) return undefined;
  if (entry && entry.properties) return { path: `${path}.<name>`, table: entry };
  if (items?.properties) return { path, table: items };
  return properties && { path, table: schema };
}

function line(
  key: string,
  { description = '', enum: words = [], default: usual }: JsonSchema,
  isRequired: boolean,
): string {
  const notes = [
    words.some((word) => !description.includes(`"${word}"`)) && `Values: ${words.map(code).join(', ')}.`,
    usual !== undefined && `Default: ${code(usual)}.`,
    isRequired && 'Required.',
  ];
  return [`- ${code(key)}:`, description, ...notes.filter(Boolean)].join(' ');
}

export function configKeys(): string {
  // Gateways and models share `price`, and its windows share its rates. Each is described once.
  const described = new Set<JsonSchema>();

  function section(heading: string[], prefix: string, { properties = {}, required = [] }: JsonSchema): string[] {
    const lines: string[] = [];
    const below: string[] = [];
    for (const [key, schema] of Object.entries(properties)) {
      const inner = tableOf(prefix + key, schema);
      const isPrice = key === 'price';
      if (isPrice) lines.push('- `price`: [Your own prices](#price).');
      if (described.has(schema)) continue;
      described.add(schema);
      if (!inner) lines.push(line(key, schema, required.includes(key)));
      else {
        const path = isPrice ? key : inner.path;
        const title = code(path.startsWith('price') ? path : `[${path}]`);
        below.push(...section([`### ${title}`, schema.description ?? ''], `${path}.`, inner.table));
      }
    }
    return [...heading, lines.join('\n'), ...below];
  }

  return section(['These keys go above the first table.'], '', configFile.schema).join('\n\n');
}

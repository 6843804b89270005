import type { JsonObject, MessagesRequest, Tool } from '../../../ports/index.js';
import type { Attempt } from './attempt.js';
import { joinText, systemBlocks, textBlock } from './content.js';
import { outputSchema } from './schema.js';

export const searchToolOf = ({ tools }: MessagesRequest): Tool | undefined =>
  tools?.find(({ type }) => type?.startsWith('web_search_'));

/** The schema that the reply's text must follow, if the client asked for one. */
export function replySchemaOf({ request, quirks }: Attempt): JsonObject | undefined {
  const schema = request.output_config?.format?.schema;
  return schema && outputSchema(schema, quirks.schemas);
}

export const schemaInWords = (schema: JsonObject): string =>
  `Answer with nothing but JSON that follows this schema: ${JSON.stringify(schema)}`;

/** The system prompt, and in words what not every provider has a field for. */
export function instructionsFor({ request }: Attempt, unenforcedSchema?: JsonObject): string {
  const search = searchToolOf(request);
  const notes = [
    unenforcedSchema && schemaInWords(unenforcedSchema),
    search && 'Search the web before you answer, and cite the pages that you use.',
    search?.allowed_domains?.length && `Use only pages from these sites: ${search.allowed_domains.join(', ')}.`,
    search?.blocked_domains?.length && `Use no page from these sites: ${search.blocked_domains.join(', ')}.`,
  ];
  return joinText([...systemBlocks(request), ...notes.flatMap((note) => (note ? textBlock(note) : []))]);
}

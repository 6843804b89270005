import type { MessagesRequest } from '../../ports/index.js';

/** For a session whose own model the router has not seen. */
const DEFAULT_SEARCH_MODEL = 'claude-sonnet-4-6';

/** WebSearch sends a request of its own, under the calling agent's model, with this one server tool. */
export const isSearchRequest = ({ tools }: MessagesRequest): boolean =>
  tools?.some(({ type }) => type?.startsWith('web_search_')) === true &&
  tools.every(({ input_schema }) => input_schema === undefined);

/** The client chose thinking and effort for a model that it did not know, and Claude's may refuse them. */
export function asClaudeSearch(request: MessagesRequest, model = DEFAULT_SEARCH_MODEL): object {
  const { thinking, output_config, context_management, ...search } = request as MessagesRequest & {
    context_management?: unknown;
  };
  return { ...search, model };
}

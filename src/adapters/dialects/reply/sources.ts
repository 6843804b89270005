import type { JsonObject, MessagesRequest, Tool } from '../../../ports/index.js';
import { randomId } from '../provider-state.js';
import { blocksOf, joinText } from '../request/content.js';
import { searchToolOf } from '../request/instructions.js';

/** A page that the provider's own search found. */
export interface Source {
  readonly url: string;
  readonly title?: string | null;
  /** The page's site, when `url` is only a redirect to it. */
  readonly site?: string | null;
}

function isAllowed({ url, site }: Source, { allowed_domains, blocked_domains }: Tool): boolean {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) return false;
  const { hostname, pathname } = new URL(url);
  const covers = (domain: string): boolean => {
    const [host = '', ...path] = domain.replace(/^(https?:\/\/)?(\*\.|www\.)?/, '').split('/');
    const isOnHost = `.${site ?? hostname}`.endsWith(`.${host.toLowerCase()}`);
    return isOnHost && (Boolean(site) || pathname.startsWith(`/${path.join('/').replace(/\*.*/, '')}`));
  };
  return (!allowed_domains?.length || allowed_domains.some(covers)) && !blocked_domains?.some(covers);
}

/** The blocks by which the client knows a search, or none without real results. Not every provider filters by site. */
export function searchBlocks(
  request: MessagesRequest,
  sources: readonly Source[],
  query: string | undefined,
): JsonObject[] {
  const tool = searchToolOf(request);
  if (!tool) return [];
  const titles = new Map<string, string | null | undefined>();
  for (const source of sources)
    if (isAllowed(source, tool)) titles.set(source.url, titles.get(source.url) || source.title);
  if (titles.size === 0) return [];
  const id = `srvtoolu_${randomId()}`;
  const input = { query: query ?? joinText(blocksOf(request.messages.at(-1)?.content)) };
  const content = [...titles].map(([url, title]) => ({
    type: 'web_search_result',
    url,
    title: title || url,
    encrypted_content: '',
    page_age: null,
  }));
  return [
    { type: 'server_tool_use', id, name: tool.name, input },
    { type: 'web_search_tool_result', tool_use_id: id, content },
  ];
}

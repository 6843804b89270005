import type { MessagesRequest, Tool } from '../../../../ports/index.js';
import { toolCalled, wireName } from '../../request/tools.js';

const MARKUP = /<\|(?:channel|constrain)\|>\s*\w*|<(?!function=)[^<>]*>|\[[A-Z_]+\]|:\d+\s*$/g;
const PREFIX = /^(?:.*[.:/=]\s*|(?:functions?|default_api|proxy)_+)/s;
const LONGEST_NAME = 300;

const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/** The one tool on offer that a name can mean, whatever its case, prefix or markup. */
export function toolMeant(request: MessagesRequest, given: string): Tool | undefined {
  const { tools = [] } = request;
  const called = toolCalled(request, given) ?? tools.find(({ name }) => name === given);
  if (called || given.length > LONGEST_NAME) return called;
  const whole = given.replace(MARKUP, ' ').replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, '');
  const last = whole.replace(PREFIX, '');
  const named = (name: string): Tool[] => {
    const exact = tools.filter((tool) => wireName(tool.name) === name);
    if (exact.length > 0) return exact;
    return tools.filter((tool) => plain(tool.name) === plain(name) || plain(wireName(tool.name)) === plain(name));
  };
  let meant = named(whole);
  if (meant.length === 0) {
    // In `files.read` the prefix may be an MCP server, whose own tool is then meant.
    if (tools.some(({ name }) => plain(name).endsWith(plain(whole)))) return undefined;
    meant = named(last);
  }
  return meant.length === 1 ? meant[0] : undefined;
}

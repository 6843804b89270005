import { describe, expect, test } from '@jest/globals';
import { anthropic, chat, gemini, responses } from './frames.js';
import { ask, gateways, modelCall, text, user } from './harness.js';

const SEARCH = { type: 'web_search_20250305', name: 'web_search', max_uses: 8 };
const PAGES = [
  { url: 'https://docs.example.com/a', title: 'A' },
  { url: 'https://notexample.com/b', title: 'B' },
];
const request = (filters = {}) => ({
  tools: [{ ...SEARCH, ...filters }],
  tool_choice: { type: 'auto' },
  messages: [user('news')],
});
const titlesIn = (content) =>
  content.find(({ type }) => type === 'web_search_tool_result')?.content.map(({ title }) => title);

test.each([
  [{}, false],
  [{ provider: 'openai' }, false],
  [{ provider: 'deepseek' }, false],
  [{ provider: 'openrouter' }, true],
  [{ dialect: 'responses' }, true],
  [{ dialect: 'gemini' }, true],
  [{ dialect: 'anthropic' }, true],
])('whether %j can search is %s', (target, expected) => {
  expect(gateways.canSearch(modelCall(target).target)).toBe(expected);
});

describe.each([
  [
    { provider: 'openrouter' },
    { type: 'openrouter:web_search', parameters: { allowed_domains: ['example.com'] } },
    (pages) => [
      chat.delta({
        content: 'Found.',
        annotations: pages.map((url_citation) => ({ type: 'url_citation', url_citation })),
      }),
      ...chat.end(),
    ],
  ],
  [
    { dialect: 'responses' },
    { type: 'web_search', filters: { allowed_domains: ['example.com'] } },
    (pages) =>
      responses.reply([
        { type: 'web_search_call', id: 'ws_1', action: { query: 'news', sources: pages.map(({ url }) => ({ url })) } },
        { type: 'message', id: 'msg_1', content: [{ text: 'Found.', annotations: pages }] },
      ]),
  ],
  [
    { dialect: 'gemini' },
    { googleSearch: {} },
    (pages) => {
      const webs = pages.map(({ url, title }) => ({
        uri: `https://vertexaisearch.cloud.google.com/${title}`,
        title,
        domain: new URL(url).host,
      }));
      return [
        gemini.parts([{ text: 'Found.' }], {
          finishReason: 'STOP',
          groundingMetadata: { groundingChunks: webs.map((web) => ({ web })) },
        }),
      ];
    },
  ],
])('%j', (target, wireTool, reply) => {
  test("the provider's results become search blocks, each page once", async () => {
    const { content, success } = await ask(reply([...PAGES, ...PAGES]), { ...target, request: request() });
    expect(content).toMatchObject([
      text('Found.'),
      { type: 'server_tool_use', name: 'web_search', input: { query: 'news' } },
      { tool_use_id: content[1].id },
    ]);
    expect([titlesIn(content), success.stopReason]).toEqual([['A', 'B'], 'end_turn']);
  });

  test('domain filters go to the provider, and hold for the results', async () => {
    const { body, content } = await ask(reply(PAGES), {
      ...target,
      request: request({ allowed_domains: ['example.com'] }),
    });
    expect([body.tools, titlesIn(content)]).toEqual([[wireTool], ['A']]);
    expect(
      titlesIn(
        (await ask(reply(PAGES), { ...target, request: request({ blocked_domains: ['example.com'] }) })).content,
      ),
    ).toEqual(['B']);
  });

  test('text alone is never passed off as results', async () => {
    expect((await ask(reply([]), { ...target, request: request() })).content).toEqual([text('Found.')]);
  });
});

test("an Anthropic gateway's search passes both ways", async () => {
  const use = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: {} };
  const result = { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: PAGES };
  const frames = [
    ...anthropic.block(0, use, { type: 'input_json_delta', partial_json: '{"query":"news"}' }),
    ...anthropic.block(1, result),
    ...anthropic.end(),
  ];
  const { body, content } = await ask(frames, { dialect: 'anthropic', request: request() });
  expect([body.tools, content]).toEqual([[SEARCH], [{ ...use, input: { query: 'news' } }, result]]);
});

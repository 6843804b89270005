// ChatGPT and Copilot as msw handlers, which refuse what the real ones are known to refuse.
import { http, HttpResponse } from 'msw';
import { sse } from '../../support/scripted-gateway.js';
import { anthropic, chat, responses } from '../dialects/frames.js';

const json = (body, status = 200, headers = {}) => HttpResponse.json(body, { status, headers });
export const stream = (frames, headers = {}) => new HttpResponse(frames.map(sse).join(''), { headers });
export const says = (text, headers = {}) =>
  stream([...responses.items([responses.text(text)]), responses.end()], headers);

function jwt(expiresAt, serial) {
  const auth = { chatgpt_account_id: 'acct-1' };
  const claims = {
    exp: expiresAt / 1000,
    serial,
    sub: 'user-1',
    email: 'me@example.com',
    'https://api.openai.com/auth': auth,
  };
  return `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.secret-signature`;
}

function codexRefusal(body, headers) {
  const field = ['max_output_tokens', 'temperature', 'top_p', 'metadata', 'previous_response_id'].find(
    (name) => name in body,
  );
  if (field) return `Unsupported parameter: ${field}`;
  if (body.stream !== true || body.store !== false) return 'Stream must be true and store must be false';
  if (typeof body.instructions !== 'string') return 'Instructions are required';
  if (body.input.some(({ role }) => role === 'system')) return 'System messages are not allowed';
  if (headers.get('chatgpt-account-id') !== 'acct-1') return 'No account';
  return ['originator', 'session_id', 'version'].every((name) => headers.has(name)) ? undefined : 'Unknown client';
}

export class ChatGpt {
  serial = 0;
  live = { access: '', refresh: '' };
  refreshes = 0;
  polls = 0;
  calls = [];
  /** Answers for the next calls. */
  replies = [];
  /** Runs once a refresh has spent its token. A response that `beforeRefresh` gives is sent in its place. */
  afterRefresh = () => undefined;
  beforeRefresh = () => undefined;

  constructor(private readonly now = () => Date.now()) {}

  /** New tokens, which end the old ones. */
  issue(lifeMs = 3_600_000) {
    this.live = { access: jwt(this.now() + lifeMs, ++this.serial), refresh: `secret-refresh-${this.serial}` };
    return { access_token: this.live.access, refresh_token: this.live.refresh, id_token: jwt(0, this.serial) };
  }

  #admits = ({ headers }) => headers.get('authorization') === `Bearer ${this.live.access}`;

  handlers = [
    http.post('https://auth.openai.com/oauth/token', async ({ request }) => {
      const text = await request.text();
      if (!text.startsWith('{')) {
        const form = new URLSearchParams(text);
        return form.get('code') === 'code' && form.get('code_verifier') === 'proof'
          ? json(this.issue())
          : json({}, 400);
      }
      this.refreshes += 1;
      const instead = await this.beforeRefresh();
      if (instead) return instead;
      if (JSON.parse(text).refresh_token !== this.live.refresh)
        return json({ error: { code: 'refresh_token_reused', message: text } }, 401);
      const tokens = this.issue();
      await this.afterRefresh();
      return json(tokens);
    }),
    http.post('https://auth.openai.com/api/accounts/deviceauth/usercode', () =>
      json({ device_auth_id: 'device', user_code: 'ABCD-1234', interval: '1' }),
    ),
    http.post('https://auth.openai.com/api/accounts/deviceauth/token', () =>
      ++this.polls < 3 ? json({}, 402 + this.polls) : json({ authorization_code: 'code', code_verifier: 'proof' }),
    ),
    http.get('https://chatgpt.com/backend-api/codex/models', ({ request }) => {
      const models = [
        { slug: 'gpt-a', visibility: 'list', context_window: 272_000 },
        { slug: 'hidden', visibility: 'hide' },
      ];
      return this.#admits(request) ? json({ models }) : json({}, 401);
    }),
    http.post('https://chatgpt.com/backend-api/codex/responses', async ({ request }) => {
      const body = await request.json();
      this.calls.push(body);
      if (!this.#admits(request)) return json({ detail: `Bad token ${request.headers.get('authorization')}` }, 401);
      const detail = codexRefusal(body, request.headers);
      return detail ? json({ detail }, 400) : (this.replies.shift() ?? says('From ChatGPT.'));
    }),
  ];
}

const model = (id, supported_endpoints, more = {}) => ({
  id,
  supported_endpoints,
  model_picker_enabled: true,
  capabilities: { limits: { max_prompt_tokens: 128_000, max_output_tokens: 500 }, supports: { tool_calls: true } },
  ...more,
});

export class Copilot {
  models = [
    model('claude-x', ['/chat/completions', '/v1/messages']),
    model('gpt-x', ['/responses']),
    model('gemini-x', ['/chat/completions']),
    model('off', ['/responses'], { policy: { state: 'disabled' } }),
  ];
  polls = [{ error: 'authorization_pending' }, { error: 'slow_down' }, { access_token: 'ghu_secret' }];
  exchanges = 0;
  listings = 0;
  calls = [];
  replies = [];

  constructor(private readonly now = () => Date.now()) {}

  #admits({ url, headers }) {
    const token = headers.get('authorization')?.replace('Bearer ', '');
    if (headers.has('x-api-key') || !headers.has('x-github-api-version')) return false;
    if (token === 'gho_secret') return url.startsWith('https://api.githubcopilot.com') && headers.has('openai-intent');
    return token === `pass-${this.exchanges}` && url.includes('individual') && headers.has('copilot-integration-id');
  }

  handlers = [
    http.post('https://github.com/login/device/code', () =>
      json({
        device_code: 'd',
        user_code: 'WXYZ-9876',
        verification_uri: 'https://github.com/login/device',
        interval: 5,
      }),
    ),
    http.post('https://github.com/login/oauth/access_token', () => json(this.polls.shift())),
    http.get('https://api.github.com/copilot_internal/v2/token', ({ request }) => {
      if (request.headers.get('authorization') !== 'token ghu_secret') return json({}, 401);
      const endpoints = { api: 'https://api.individual.githubcopilot.com' };
      return json({ token: `pass-${++this.exchanges}`, expires_at: this.now() / 1000 + 1800, endpoints });
    }),
    http.all(/^https:\/\/[\w.]+\.githubcopilot\.com\//, async ({ request }) => {
      const path = new URL(request.url).pathname;
      if (!this.#admits(request)) return json({}, 401);
      if (path === '/models') return json({ data: this.models, listing: ++this.listings });
      const body = await request.clone().json();
      this.calls.push({ path, body, headers: Object.fromEntries(request.headers) });
      if (!this.models.find(({ id }) => id === body.model)?.supported_endpoints.includes(path))
        return json({ error: { code: 'unsupported_api_for_model' } }, 400);
      if (this.replies.length > 0) return this.replies.shift();
      if (path === '/responses') return says(path);
      const messages = [anthropic.start(), ...anthropic.text(0, path), ...anthropic.end()];
      return stream(path === '/v1/messages' ? messages : [chat.text(path), ...chat.end()]);
    }),
  ];
}

export const codexFile = (tokens) =>
  JSON.stringify({
    auth_mode: 'chatgpt',
    OPENAI_API_KEY: null,
    tokens: { ...tokens, account_id: 'acct-1' },
    later: [1],
  });

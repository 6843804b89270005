// A request for Claude goes as it came, unless a tier has stood in for Claude or is to do so now.
import type { IncomingMessage } from 'node:http';
import { forClaude, holdsMarks } from '../../domain/marks/stand-in-history.js';
import type { Caller } from '../../domain/routing/context.js';
import type { StandIn, StandIns } from '../../domain/routing/stand-in.js';
import { bodyWriter } from '../system/body-bytes.js';
import { itemsOf } from '../system/outside-data.js';
import { decodeRequest, isMessage } from './decode-request.js';
import { noticeEditor } from './notice-editor.js';
import type { ReplyHandling } from './passthrough.js';
import type { RequestBody } from './request-body.js';

const writeBody = bodyWriter();

function cleanedBody(fields: Readonly<Record<string, unknown>>, { session = '', agent = '' }: Caller): Buffer {
  const cleaned = forClaude({ ...fields, messages: itemsOf(fields.messages) });
  return Buffer.concat(writeBody(`${session} ${agent} ${String(fields.model)}`, cleaned));
}

/** Any other 429 is a passing one, which the client retries. */
const isAtLimit = ({ statusCode, headers }: IncomingMessage): boolean =>
  statusCode === 429 && headers['anthropic-ratelimit-unified-status'] === 'rejected';

function resetOf({ headers }: IncomingMessage): number | undefined {
  const time = new Date(Number(headers['anthropic-ratelimit-unified-reset']) * 1000).getTime();
  return time > 0 ? time : undefined;
}

/** How one request goes to Claude, and what becomes of the reply. It sets the request's headers to match. */
export class ClaudeTurn implements ReplyHandling {
  readonly bytes: Buffer;
  /** Set once Claude has refused at its limit, if a tier is to answer. */
  standIn: StandIn | undefined;
  readonly #notice: string | undefined;

  constructor(
    private readonly standIns: StandIns,
    private readonly caller: Caller,
    { headers }: IncomingMessage,
    private readonly body: RequestBody,
    private readonly isCounting: boolean,
  ) {
    const fields = body.json();
    const messages = itemsOf(fields.messages);
    if (!isCounting && standIns.owesNotice(caller, messages)) {
      // Claude may take messages that no tier would.
      const decoded = decodeRequest({ ...fields, messages: messages.filter(isMessage) });
      if (decoded._tag === 'Right') this.#notice = standIns.noticeOfReturn(decoded.right);
    }
    if (this.#notice) headers['accept-encoding'] = 'identity';
    const cleaned = holdsMarks(messages) ? cleanedBody(fields, caller) : undefined;
    if (cleaned) delete headers['content-encoding'];
    this.bytes = cleaned ?? body.raw;
  }

  readonly isReplaced = async (upstream: IncomingMessage): Promise<boolean> => {
    if (this.isCounting || !isAtLimit(upstream)) return false;
    const decoded = decodeRequest(this.body.json());
    if (decoded._tag === 'Right')
      this.standIn = await this.standIns.find(this.caller, decoded.right, resetOf(upstream));
    return this.standIn !== undefined;
  };

  readonly edit: ReplyHandling['edit'] = ({ statusCode, headers }) =>
    this.#notice && statusCode === 200 ? noticeEditor(headers, this.#notice) : undefined;
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { isAbsolute } from 'node:path';
import { reportStatusLine, type StatusLinePorts } from '../../app/reports/report-status-line.js';
import { statusLineText } from '../../app/reports/status-line-text.js';
import type { Refusal } from '../../domain/routing/refusal.js';
import { sendJson } from './respond.js';

export async function serveStatusLine(
  ports: StatusLinePorts,
  { url = '' }: IncomingMessage,
  response: ServerResponse,
): Promise<Refusal | undefined> {
  const { directory = '', session } = Object.fromEntries(new URL(url, 'http://127.0.0.1').searchParams);
  if (!isAbsolute(directory)) return { kind: 'bad-request', message: 'The status line needs an absolute `directory`.' };
  const line = await reportStatusLine(ports, { directory, session });
  if (line._tag === 'Left') return { kind: 'bad-request', message: line.left.message };
  sendJson(response, 200, { line: statusLineText(line.right) }, { connection: 'close' });
  return undefined;
}

import { Socket } from 'node:net';
import type { Client } from 'pg';
import { errorCode } from '../../system/read-file.js';
import { isFromServer, isOutOfReach, lacksTls, timedOut, Unusable } from './explain.js';
import { readNumbersExactly } from './numbers.js';
import { isSocket, type Server, type Target } from './target.js';
import { tlsOptions } from './tls.js';

/** Whether to use TLS, on the first try and on the second. */
const TRIES: Readonly<Record<Target['sslmode'], readonly boolean[]>> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  'verify-ca': [true],
  'verify-full': [true],
};

const UNBOUND =
  'the URL has channel_binding=require, and the server did not log in that way. It needs TLS and a scram-sha-256 password.';
const NO_PASSWORD = 'it asks for a password, and the URL has none. Put it in the URL: ~/.pgpass is not read.';

/** Node gives each of a name's addresses a quarter of a second, which a distant server misses. */
class PatientSocket extends Socket {
  override connect(...[port, host]: unknown[]): this {
    return typeof port === 'number'
      ? super.connect({ port, host: String(host), autoSelectFamilyAttemptTimeout: 1500 })
      : super.connect(String(port));
  }
}

async function checkWritable(client: Client, { target_session_attrs: wanted = 'any' }: Target): Promise<void> {
  if (wanted === 'any') return;
  const test = wanted === 'primary' ? 'pg_is_in_recovery()' : "current_setting('transaction_read_only')::boolean";
  const { rows } = await client.query<{ unfit: boolean }>(`SELECT ${test} AS unfit`);
  if (rows[0]?.unfit) throw Object.assign(new Error('read-only'), { code: '25006' });
}

async function logIn(
  target: Target,
  server: Server,
  useTls: boolean,
  home: string,
  limit: AbortSignal,
): Promise<Client> {
  const { default: pg } = await import('pg');
  const mustBind = target.channel_binding === 'require';
  const binding = { isOffered: false, isDone: false };
  // pg takes whatever is left out or empty here from the PG* variables.
  const client = new pg.Client({
    ...server,
    stream: () => new PatientSocket(),
    ssl: useTls && (await tlsOptions(target, server.host, home)),
    sslnegotiation: (useTls && target.sslnegotiation) || 'postgres',
    enableChannelBinding: useTls && target.channel_binding !== 'disable',
    keepAlive: target.keepalives !== '0',
    keepAliveInitialDelayMillis: target.keepalives_idle * 1000,
    password() {
      // pg would go on without binding, and so give the password to a server in the middle.
      if (mustBind && !binding.isOffered) throw new Unusable(UNBOUND);
      if (target.password === '') throw new Unusable(NO_PASSWORD);
      return target.password;
    },
  });
  // No setting of pg's keeps PGOPTIONS and PGREPLICATION out of the first message.
  Object.assign(client, {
    getStartupConf: () => ({
      user: target.user,
      database: target.dbname,
      application_name: target.application_name || target.fallback_application_name || 'sonata',
      ...(target.options && { options: target.options }),
    }),
  });
  readNumbersExactly(client);
  client.on('error', () => undefined);
  client.connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    binding.isOffered = useTls && mechanisms.includes('SCRAM-SHA-256-PLUS');
  });
  client.connection.on('authenticationSASLFinal', () => (binding.isDone = true));

  const giveUp = (): void => void client.connection.stream.destroy();
  limit.throwIfAborted();
  limit.addEventListener('abort', giveUp);
  try {
    await client.connect();
    if (mustBind && !binding.isDone) throw new Unusable(UNBOUND);
    await checkWritable(client, target);
    return client;
  } catch (error) {
    giveUp();
    throw limit.aborted ? limit.reason : error;
  } finally {
    limit.removeEventListener('abort', giveUp);
  }
}

const NOT_IN_HBA = '28000';

/** Of two tries, one often fails only because the server takes the other sort. */
function weightOf(error: unknown): number {
  if (lacksTls(error)) return 0;
  if (errorCode(error) === NOT_IN_HBA) return 1;
  return isFromServer(error) ? 3 : 2;
}

const isForNextServer = (error: unknown): boolean =>
  isOutOfReach(error) || errorCode(error) === '57P03' || errorCode(error) === '25006';

async function connectTo(target: Target, server: Server, home: string, closed: AbortSignal): Promise<Client> {
  const ms = target.connect_timeout * 1000;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(timedOut(ms)), ms);
  const errors: unknown[] = [];
  const stop = (): void => limit.abort(closed.reason);
  closed.addEventListener('abort', stop);
  try {
    for (const useTls of isSocket(server) ? [false] : TRIES[target.sslmode]) {
      try {
        return await logIn(target, server, useTls, home, limit.signal);
      } catch (error) {
        if (isForNextServer(error)) throw error;
        errors.push(error);
      }
    }
    throw errors.sort((a, b) => weightOf(b) - weightOf(a))[0];
  } finally {
    clearTimeout(timer);
    closed.removeEventListener('abort', stop);
  }
}

/** Tries the servers in order, as libpq does: one that answers and refuses the login ends the search. */
export async function connect(target: Target, home: string, closed: AbortSignal): Promise<Client> {
  let last: unknown;
  for (const server of target.servers) {
    closed.throwIfAborted();
    try {
      return await connectTo(target, server, home, closed);
    } catch (error) {
      if (!isForNextServer(error)) throw error;
      last = error;
    }
  }
  throw last;
}

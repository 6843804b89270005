import { join } from 'node:path';
import { getOrElseW, left, map, right, type Either } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { OPENROUTER_ORIGIN } from '../../domain/classifier/decision-model.js';
import { originOf } from '../../domain/known/origins.js';
import type { Classifier, ClassifierFailure, ClassifierHost, DecisionScores, Needs } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { download } from '../catalog/download.js';
import { jsonFile } from '../system/json-file.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { questionBody } from './questions.js';
import { readAnswer, readJevBench, readModels } from './replies.js';

const JEVBENCH_URL = 'https://benchmarkheaven.com/api/jevbench/latest';
const MAX_REPLY_BYTES = 8 * 2 ** 20;

const Cache = t.type({
  revision: t.string,
  fetchedAt: t.number,
  systems: t.array(t.intersection([t.type({ key: t.string, capability: t.number }), t.partial({ repo: t.string })])),
});

const jsonIn = (bytes: Uint8Array): unknown => parseJson(new TextDecoder().decode(bytes));

export function createClassifier(paths: Pick<Paths, 'state'>, { http, clock }: Needs<'http' | 'clock'>): Classifier {
  // A cache that cannot be read is as good as none.
  const cache = jsonFile<unknown, DecisionScores | undefined>(join(statePath(paths, 'caches'), 'jevbench.json'), {
    codec: t.unknown,
    empty: undefined,
    load: (stored) => (Cache.is(stored) ? stored : undefined),
    store: (scores) => scores,
  });

  async function send(
    { baseUrl, key }: ClassifierHost,
    path: string,
    timeoutMs: number,
    body?: object,
  ): Promise<Either<ClassifierFailure, unknown>> {
    const reply = await http.fetch({
      method: body ? 'POST' : 'GET',
      // People copy the URL of a gateway, which ends in the version.
      url: `${baseUrl.replace(/\/v1$/, '')}/v1/${path}`,
      headers: { ...(body && { 'content-type': 'application/json' }), ...(key && { authorization: `Bearer ${key}` }) },
      body: body && JSON.stringify(body),
      timeoutMs,
      maxBytes: MAX_REPLY_BYTES,
    });
    if (reply._tag === 'Left') return left({ kind: reply.left.isLate ? 'timeout' : 'unreachable' });
    const { status } = reply.right;
    return status === 200 ? right(jsonIn(reply.right.body)) : left({ kind: 'refused', status });
  }

  return {
    async models(host, timeoutMs) {
      const query = originOf(host.baseUrl) === OPENROUTER_ORIGIN ? '?output_modalities=decisions' : '';
      const listed = await send(host, `models${query}`, timeoutMs);
      return listed._tag === 'Left' && listed.left.status === 404 ? right([]) : map(readModels)(listed);
    },
    ask: async (host, question, timeoutMs) =>
      map(readAnswer)(await send(host, 'systemone', timeoutMs, questionBody(question))),
    scores() {
      return Promise.resolve(getOrElseW(() => undefined)(cache.read()));
    },
    async updateScores() {
      const body = await download(http, { url: JEVBENCH_URL });
      if (body._tag === 'Left') return body;
      const bench = readJevBench(jsonIn(body.right));
      if (!bench)
        return fail('unavailable', 'benchmarkheaven.com sent something that is not JevBench. Try again later.');
      const scores = { ...bench, fetchedAt: clock.now() };
      return map(() => scores)(await cache.change(() => scores));
    },
  };
}

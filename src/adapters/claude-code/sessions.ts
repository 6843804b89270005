import { RecentMap } from '../../domain/routing/recent-map.js';
import type { SessionRecord, Sessions } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { following } from '../system/read-file.js';
import { isRunning } from '../system/signal.js';
import { appendModel, readEditTime, readModels, readSession, sessionFile, writeEditTime } from './session-files.js';
import { hasEnded, transcriptFile } from './stopped-agents.js';

export function createSessions({ state }: Paths): Sessions {
  const readers = new RecentMap<string, () => SessionRecord | undefined>(1000);
  const follow = (file: string): (() => SessionRecord | undefined) => following(file, () => readSession(file));
  const endings = new RecentMap<string, () => boolean>(1000);
  const followEnding = (file: string): (() => boolean) => following(file, () => hasEnded(file));

  function recordOf(id: string): SessionRecord | undefined {
    const file = sessionFile(state, id);
    return file === undefined ? undefined : readers.memo(file, follow)();
  }

  return {
    find: (id) => Promise.resolve(recordOf(id)),
    hasStopped(id, agent, at) {
      const { client, transcript } = recordOf(id) ?? {};
      const own = transcript && transcriptFile(transcript, agent);
      if (own && endings.memo(own, followEnding)()) return Promise.resolve(true);
      // A resumed session has a new process, without the agents of the one before.
      return Promise.resolve(client && (client.since > at || !isRunning(client.pid)));
    },
    noteModel(id, agent, model) {
      const file = sessionFile(state, id);
      try {
        // No hook will ask about a session that none has recorded.
        if (file === undefined || !readers.memo(file, follow)()) return Promise.resolve(undefined);
        appendModel(file, agent, model);
        return Promise.resolve(readModels(file, agent));
      } catch {
        return Promise.resolve(undefined); // A full disk must not cost the agent its reply.
      }
    },
    noteEdit(id, at) {
      const file = sessionFile(state, id);
      try {
        if (file !== undefined && readers.memo(file, follow)()) writeEditTime(file, at);
      } catch {
        // On a full disk no outcome is recorded either.
      }
      return Promise.resolve();
    },
    lastEditAt(id) {
      const file = sessionFile(state, id);
      return Promise.resolve(file === undefined ? undefined : readEditTime(file));
    },
  };
}

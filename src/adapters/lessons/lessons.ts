import * as t from 'io-ts';
import type { Lesson, Lessons, Needs } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';
import { isLesson } from './stored-lesson.js';

const StoredFile = t.type({ version: t.literal(1), lessons: t.UnknownArray });

/** A file that is damaged, or cannot be written, costs only the refusals that teach its lessons again. */
export function createLessons(paths: Pick<Paths, 'state'>, { clock }: Needs<'clock'>): Lessons {
  const path = statePath(paths, 'lessons');
  let writing = Promise.resolve();

  function all(): Lesson[] {
    const stored = parseJson(readIfReadable(path) ?? '');
    const lessons = StoredFile.is(stored) ? stored.lessons.filter(isLesson) : [];
    return lessons.filter(({ expiresAt }) => expiresAt > clock.now());
  }

  async function write(lesson: Lesson): Promise<void> {
    const { writePrivateFile } = await import('../system/write-file.js');
    const lessons = [...all().filter(({ identity }) => identity !== lesson.identity), lesson];
    await writePrivateFile(path, `${JSON.stringify({ version: 1, lessons }, null, 2)}\n`);
  }

  return { path, all, save: (lesson) => (writing = writing.then(() => write(lesson)).catch(() => undefined)) };
}

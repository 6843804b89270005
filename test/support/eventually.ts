import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for something that another process is doing, and gives the first truthy result. */
export async function eventually(check) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(10)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`never came true: ${check}`);
}

import { left, right } from 'fp-ts/lib/Either.js';
import type { AutoModeRules, ClientRules, Result } from '../../ports/index.js';

export class FakeClientRules implements ClientRules {
  /** Unset it for a machine without Claude Code. */
  rules: AutoModeRules | undefined = { environment: [], hard_deny: [], soft_deny: [], allow: [] };

  defaults(): Promise<Result<AutoModeRules>> {
    return Promise.resolve(
      this.rules ? right(this.rules) : left({ kind: 'not-found', message: '`claude` is not on the PATH' }),
    );
  }

  commandsIn(line: string): readonly string[] {
    return line.split(/[;&|\n]/);
  }
}

import { right } from 'fp-ts/lib/Either.js';
import { ownershipLine } from '../../src/app/agents/agent-file.js';
import type { AgentFile, AgentFiles, LoadedConfig, Result, Role, RoleText } from '../../src/ports/index.js';

/** Agent files in memory, under `<scope>/<name>.md`. */
export class FakeAgentFiles implements AgentFiles {
  readonly texts = new Map<string, string>();

  role(role: Role): Promise<Result<RoleText>> {
    return Promise.resolve(right({ description: `Does ${role} work.`, prompt: `You do ${role} work.` }));
  }

  folder({ scope }: Pick<LoadedConfig, 'scope'>): string {
    return scope;
  }

  pathOf(folder: string, name: string): string {
    return `${folder}/${name}.md`;
  }

  list(folder: string): Promise<Result<AgentFile[]>> {
    const files = [...this.texts].map(([path, text]) => {
      const name = /^name: (.+)$/m.exec(text)?.[1] ?? '';
      return { path, text, name, isOwned: path === this.pathOf(folder, name) && text.includes(ownershipLine(name)) };
    });
    return Promise.resolve(right(files.filter(({ path }) => path.startsWith(`${folder}/`))));
  }

  write(path: string, text: string): Promise<Result<void>> {
    return Promise.resolve(right(void this.texts.set(path, text)));
  }

  remove(path: string): Promise<Result<void>> {
    return Promise.resolve(right(void this.texts.delete(path)));
  }
}

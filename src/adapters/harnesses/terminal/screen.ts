import xterm from '@xterm/headless';

export const SIZE = { columns: 200, rows: 50 };
const SCROLLBACK = 1000;

/** What a terminal would show of a program's output. */
export class Screen {
  readonly #terminal = new xterm.Terminal({
    cols: SIZE.columns,
    rows: SIZE.rows,
    scrollback: SCROLLBACK,
    allowProposedApi: true,
  });

  /** A program may ask its terminal something, such as where the cursor is, and wait for the answer. */
  onAnswer(type: (keys: string) => void): void {
    this.#terminal.onData(type);
  }

  write(output: string): void {
    this.#terminal.write(output);
  }

  /** Resolves when all that was written has been drawn. */
  drawn(): Promise<void> {
    return new Promise((resolve) => this.#terminal.write('', resolve));
  }

  /** Every line, with wrapped ones joined. `current` is the index of the one that holds the cursor. */
  read(): { lines: string[]; current: number } {
    const buffer = this.#terminal.buffer.active;
    const lines: string[] = [];
    let current = 0;
    for (let row = 0; row < buffer.length; row++) {
      const line = buffer.getLine(row);
      const start = line?.isWrapped ? (lines.pop() ?? '') : '';
      lines.push(start + (line?.translateToString(true) ?? ''));
      if (row === buffer.baseY + buffer.cursorY) current = lines.length - 1;
    }
    return { lines: lines.map((line) => line.trimEnd()), current };
  }

  text(): string {
    return this.read().lines.join('\n').trim();
  }

  dispose(): void {
    this.#terminal.dispose();
  }
}

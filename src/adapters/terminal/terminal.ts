import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface Terminal {
  /** Both standard input and standard output are a terminal, so a prompt can be answered. */
  readonly isInteractive: boolean;
  readonly columns: number;
  /** Plain text when output is piped or NO_COLOR is set. */
  readonly paint: (style: Style, text: string) => string;
  /** Writes a line to standard output. */
  readonly print: (text: string) => void;
  /** Replaces what is on the screen. When output is piped, adds to it. */
  readonly redraw: (text: string) => void;
  /** A line on standard error that the next one replaces, and an empty one clears. Shown only on a terminal. */
  readonly progress: (text: string) => void;
  /** Writes a line to standard error. */
  readonly warn: (text: string) => void;
}

/** The exit code after Ctrl-C, as shells report it. */
export const INTERRUPTED = 130;

/** Text from gateways, models and repositories must not be able to drive the terminal. */
export const printable = (text: string): string => text.replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');

const CLEAR_SCREEN = '\x1b[H\x1b[J';
const CLEAR_LINE = '\r\x1b[K';

export function processTerminal(): Terminal {
  const { stdin, stdout, stderr } = process;
  return {
    get isInteractive() {
      return stdout.isTTY && stdin.isTTY;
    },
    get columns() {
      return stdout.columns || 80;
    },
    paint: (style, text) => (stdout.isTTY && stdout.hasColors() ? styleText(style, text) : text),
    // Colour codes are the only control sequences that sonata's own views hold.
    print: (text) => void stdout.write(`${keepingColour(text)}\n`),
    redraw: (text) => void stdout.write(`${stdout.isTTY ? CLEAR_SCREEN : ''}${keepingColour(text)}\n`),
    progress(text) {
      if (stderr.isTTY) stderr.write(CLEAR_LINE + printable(text));
    },
    warn: (text) => void stderr.write(`${keepingColour(text)}\n`),
  };
}

function keepingColour(text: string): string {
  // eslint-disable-next-line no-control-regex
  const pieces = text.split(/(\x1b\[(?:[12]|22|3\d)m)/);
  return pieces.map((piece, index) => (index % 2 ? piece : printable(piece))).join('');
}

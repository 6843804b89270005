import type { VNode } from 'preact';
import { shellWord } from '../../../domain/config/shell-word.js';

/** It may be pasted into a terminal in any folder, where another config would apply. */
export const SavingCommand = ({ directory, command }: Readonly<Record<'directory' | 'command', string>>): VNode => (
  <p class="faint">
    To save that: <code class="whole">{`cd ${shellWord(directory)} && ${command}`}</code>
  </p>
);

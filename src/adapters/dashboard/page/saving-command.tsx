import type { VNode } from 'preact';
import { inProject } from './connection.js';

export const SavingCommand = ({ command }: { readonly command: string }): VNode => (
  <p class="faint">
    To save that: <code class="whole">{inProject(command)}</code>
  </p>
);

import { command, type Command } from '../command.js';

const ui = command({
  name: 'ui',
  summary: 'Watch agents, spend and models in your browser',
  details:
    'It starts the router if need be. The page is read-only, and anyone on this machine who has its link can read it.',
  options: { open: { type: 'boolean', default: true, describe: 'Open the browser. --no-open only prints the link' } },
  examples: [
    ['sonata ui', 'Open the page'],
    ['sonata ui --no-open', 'Print its link'],
  ],
  run: ({ open }, { entries, json, terminal }) => entries.openPage(open && !json && terminal.isInteractive),
  view({ url, isOpened }, { isInteractive }, { open }) {
    if (!open || !isInteractive) return url;
    return `${isOpened ? 'Opened in your browser:' : 'No browser could be started. Open this link:'}\n${url}`;
  },
});

const reader = command({
  name: 'ui-reader',
  summary: "Read the page's reports for the router",
  hidden: true,
  examples: [['sonata ui-reader', 'The router runs this']],
  run: (_, { entries }) => entries.answerPage(),
  view: () => '',
});

export const uiCommands: readonly Command[] = [ui, reader];

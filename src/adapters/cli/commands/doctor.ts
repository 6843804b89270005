import { command, type Command } from '../command.js';

const doctor = command({
  name: 'doctor',
  summary: 'Check the set-up, and say how to fix what is wrong',
  details:
    'It checks the config, keys, prices, agents, routing, hooks and the router, and changes none of them. ' +
    'It exits with 1 if a check fails. A note is not a failure.',
  options: {
    live: {
      type: 'boolean',
      default: false,
      describe: 'Also have each model call a tool, and try the judge. This is billed, and counts against your caps',
    },
  },
  examples: [
    ['sonata doctor', 'Check this project'],
    ['sonata doctor --live', 'Also try every model'],
  ],
  async run({ live }, { cwd, ports, terminal }) {
    const { DOCTOR_PORTS } = await import('../../../app/doctor/check.js');
    const { diagnose } = await import('../../../app/doctor/doctor.js');
    terminal.progress(live ? 'Checking, and calling each model…' : 'Checking…');
    return diagnose(await ports(...DOCTOR_PORTS), cwd, { live }).finally(() => terminal.progress(''));
  },
  view: async (diagnosis, terminal) => (await import('../views/doctor.js')).doctorView(diagnosis, terminal),
  exitCode: ({ ok }) => (ok ? 0 : 1),
});

export const doctorCommands: readonly Command[] = [doctor];

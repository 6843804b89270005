// A scratch machine in which the built CLI and the real Claude Code run with an emptied environment.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import net, { type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'dist', 'sonata.js');
export const PROGRAMS = join(ROOT, 'fixtures', 'programs', 'node_modules', '.bin');

export async function freePort() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

const isMac = process.platform === 'darwin';
/** The usual folder of macOS has a long path, and a socket's may have only 104 bytes there. */
const SCRATCH = isMac ? '/tmp' : tmpdir();

export class Sandbox {
  home = realpathSync(mkdtempSync(join(SCRATCH, 'sonata-')));
  project = join(this.home, 'project');
  state = join(this.home, '.local', 'state', 'sonata');
  machineConfig = join(this.home, '.config', 'sonata', 'sonata.toml');
  /** Nothing of the caller's but system programs: `claude` and `sonata` are this checkout's own. */
  env: Record<string, string> = {
    HOME: this.home,
    PATH: [join(this.home, 'bin'), PROGRAMS, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    TMPDIR: join(this.home, 'tmp'),
    LANG: isMac ? 'en_US.UTF-8' : 'C.UTF-8',
    SONATA_OFFLINE: '1',
  };
  bin = BIN;
  #cleanups = [];

  constructor() {
    mkdirSync(this.project);
    mkdirSync(this.env.TMPDIR);
    this.use(BIN);
  }

  /** Makes `bin` the sandbox's sonata. */
  use(bin) {
    this.bin = bin;
    this.write('bin/sonata', `#!/bin/sh\nexec "${process.execPath}" "${bin}" "$@"\n`, 0o755);
  }

  /** A relative path starts at the scratch home. */
  path = (path) => resolve(this.home, path);
  exists = (path) => existsSync(this.path(path));
  read = (path) => readFileSync(this.path(path), 'utf8');

  write(path, content, mode = 0o644) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content, { mode });
  }

  git(args, cwd = this.project) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Runs `cleanup` when the sandbox is disposed of. */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  spawn(program, args, { cwd = this.project, env = {} } = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env } });
    const closed = once(child, 'close');
    this.defer(() => child.kill('SIGKILL') && once(child, 'exit'));
    child.stdin.on('error', () => {}); // A program may exit without reading its input.
    return { child, closed };
  }

  async exec(program, args, { input = '', ...options } = {}) {
    const { child, closed } = this.spawn(program, args, options);
    child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
    return { status, stdout, stderr };
  }

  /** Runs sonata, whatever comes of it. */
  run = (args, options = {}) => this.exec(process.execPath, [this.bin, ...args], options);

  /** The output of a sonata command that must succeed. */
  async sonata(args, options = {}) {
    const { status, stdout, stderr } = await this.run(args, options);
    if (status !== 0) throw new Error(`sonata ${args.join(' ')} exited with ${status}: ${stderr}`);
    return stdout;
  }

  json = async (args, options = {}) => JSON.parse(await this.sonata([...args, '--json'], options));

  /** One headless run of the pinned Claude Code. `anthropicUrl` is a loopback stand-in; settings override it. */
  async claude(prompt, { anthropicUrl, args = [], env = {}, cwd = this.project }) {
    const flags = ['-p', '--output-format', 'stream-json', '--verbose', ...args];
    const { status, stdout, stderr } = await this.exec(join(PROGRAMS, 'claude'), flags, {
      cwd,
      input: prompt,
      env: { ...offlineClaudeEnv(anthropicUrl), ...env },
    });
    const events = stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return { status, stderr, events, result: events.findLast((event) => event.type === 'result') };
  }

  async dispose() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    // A hook or a command may have started a router in the background.
    if (existsSync(join(this.state, 'router.json'))) await this.run(['stop']);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function offlineClaudeEnv(anthropicUrl) {
  if (!anthropicUrl?.startsWith('http://127.0.0.1:')) throw new Error('Claude Code needs a loopback URL');
  return {
    ANTHROPIC_BASE_URL: anthropicUrl,
    ANTHROPIC_API_KEY: 'dummy-claude-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
}

import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { GateError, messageOf } from '../../base/errors.js';
import { createPathClassifier, type PathClassifier } from '../../kinds/path/classifier.js';
import { holdsNoSecret } from '../../kinds/path/content.js';
import { absolute } from '../../kinds/path/locate.js';
import { within } from '../../kinds/path/patterns.js';
import type { Reading } from '../../kinds/types.js';
import type { ToolEnvironment } from '../environment.js';
import { harmlessVariables, inSystem, programFolders, realPaths, toolchainPaths } from './host.js';
import { type MountPlan, Mounts } from './mounts.js';
import { type Finished, runProgram } from './program.js';
import { identity, quarantine } from './quarantine.js';
import { MAX_SCANNED_ENTRIES, type ScanResult, scan } from './scan.js';
import { gitIdentity, gitIgnoring } from './tool-settings.js';
import { linkedRepositories } from './worktrees.js';

export interface Sandboxed extends Finished {
  /** What the sandbox did after the command. */
  readonly notes?: readonly string[];
}

const ISOLATION = '--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session'.split(
  ' ',
);
/** Node's streams are sockets, on which `> /dev/stderr` fails. This puts pipes in between. */
const THROUGH_PIPES = 'exec "$@" > >(exec cat) 2> >(exec cat >&2)';
const SCRIPT = '/run/command';
const PROBE_MILLISECONDS = 10_000;
const HOW_TO_GET_ONE =
  'It needs Linux with bubblewrap 0.10 or later (`apt install bubblewrap`, `dnf install bubblewrap`) and user namespaces. On macOS or Windows, run the gate in a Linux virtual machine or WSL 2.';

/** Runs commands under bubblewrap. */
export class Sandbox {
  readonly #env: ToolEnvironment;
  readonly #lists: PathClassifier;
  #works = false;
  #gitIdentity: Promise<string> | undefined;

  constructor(
    env: ToolEnvironment,
    private readonly maxOutputBytes: number,
  ) {
    this.#env = env;
    this.#lists = createPathClassifier(env.policy.document.paths ?? {}, env.gatePaths);
  }

  /** Why no command can run, and what to do about it. */
  async obstacle(): Promise<string | undefined> {
    if (this.#lists.roots().length === 0) return 'Commands run in the workspace, and the policy sets no `workspace`.';
    if (this.#works) return undefined;
    try {
      if (process.platform !== 'linux') throw new Error(`this is ${process.platform}`);
      const view = { home: '/home', writable: [], readable: ['/usr'], guarded: [], hidden: [] };
      const { exitCode, stderr } = await this.#launch('true', view, AbortSignal.timeout(PROBE_MILLISECONDS));
      if (exitCode !== 0) throw new Error(stderr.trim() || 'bubblewrap did not start');
      this.#works = true;
      return undefined;
    } catch (error) {
      return `No sandbox is available (${messageOf(error)}), and commands never run without one. ${HOW_TO_GET_ONE}`;
    }
  }

  /** `readings` are what the gate made of the command. When the signal aborts, every process in the sandbox is killed. */
  async run(command: string, readings: readonly Reading[], signal: AbortSignal): Promise<Sandboxed> {
    const { gatePaths, policy } = this.#env;
    const lists = this.#lists;
    const roots = realPaths(lists.roots());
    if (roots.length === 0) throw new GateError('not_found', `the workspace \`${lists.roots()[0]}\` does not exist`);
    const repositories = linkedRepositories(roots);
    const writable = [...roots, ...repositories.folders];
    const isWritable = (path: string) => writable.some((root) => within(root, path));
    const home = realPaths([gatePaths.userHome]).find((path) => path !== '/') ?? '/home';
    const outside = this.#hostFolders().filter((folder) => !inSystem(folder) && !within(folder, home));
    const named = policy.document.sys?.sandbox?.readable ?? [];
    const extra = realPaths(named.map((path) => resolve(absolute(path, policy.folder, gatePaths.userHome))));
    const readable = [...toolchainPaths(outside, home), ...extra].filter((path) => !this.#env.path.inside(path));

    const before = await scan([...roots, ...extra], outside, lists, repositories.folders);
    if (!before.complete) {
      const problem = `the workspace has more than ${MAX_SCANNED_ENTRIES} entries to check for secrets`;
      throw new GateError('sandbox_too_large', `${problem}. Choose a smaller \`workspace\``);
    }
    const opened = this.#approvedChanges(readings);
    const guardedIn = ({ guarded }: ScanResult) =>
      guarded.filter((path) => isWritable(path) && (lists.readOnly(path) || !opened(path)));
    const known = new Set(before.guarded.map(identity));
    const inView = (path: string) => inSystem(path) || [...writable, ...readable].some((root) => within(root, path));
    const loaded = readings.flatMap(({ loads = [] }) => loads);
    const shown = before.hidden.filter((path) => loaded.includes(path) || holdsNoSecret(path));
    const secret = before.hidden.filter((path) => !shown.includes(path));
    const view = {
      home,
      writable,
      readable,
      // For a protected link, its target is protected.
      guarded: realPaths([...guardedIn(before), ...shown, ...repositories.guarded]).filter(isWritable),
      hidden: realPaths([...secret, ...gatePaths.ownFiles]).filter(inView),
      covered: realPaths(gatePaths.otherTenants ?? []).filter(inSystem),
    };
    const finished = await this.#launch(command, view, signal, await this.#gitFiles(view, loaded));

    const after = await scan(roots, [], lists, repositories.folders);
    const created = guardedIn(after).filter((path) => !known.has(identity(path)));
    const notes = quarantine(created, before, after);
    return notes.length > 0 ? { ...finished, notes } : finished;
  }

  /** The gate asks before a command changes a file that runs later or deletes a folder, so those are left open to it. */
  #approvedChanges(readings: readonly Reading[]): (path: string) => boolean {
    const approved = readings.flatMap(({ effect, paths = [] }) =>
      paths.filter(({ real, access }) => {
        if (access === 'delete' && effect === 'destructive') return true;
        return (access === 'write' || access === 'delete') && this.#lists.runsLater(real);
      }),
    );
    return (path) => approved.some(({ real }) => within(real, path) || within(path, real));
  }

  /** Never the workspace's: a command could leave a `bwrap` of its own in `node_modules/.bin`. */
  #hostFolders(): string[] {
    return programFolders().filter((folder) => !this.#env.path.inside(folder));
  }

  #hostProgram(name: string): string {
    const files = this.#hostFolders().map((folder) => join(folder, name));
    const found = files.find((file) => existsSync(file));
    if (!found) throw new Error(`\`${name}\` is not installed`);
    return found;
  }

  async #gitFiles({ home, hidden, writable }: MountPlan, loaded: readonly string[]): Promise<Record<string, string>> {
    // With no git, or no identity, commands run all the same.
    this.#gitIdentity ??= (async () => gitIdentity(this.#hostProgram('git'), home))().catch(() => '');
    return {
      [join(home, '.gitconfig')]: await this.#gitIdentity,
      [join(home, '.config/git/ignore')]: gitIgnoring([...hidden, ...loaded], writable),
    };
  }

  async #launch(command: string, view: MountPlan, signal: AbortSignal, files = {}): Promise<Finished> {
    const bubblewrap = this.#hostProgram('bwrap');
    const variables = {
      LANG: 'C.UTF-8',
      ...harmlessVariables(),
      PATH: programFolders().join(delimiter),
      HOME: view.home,
      TERM: 'dumb',
      ...this.#env.policy.document.sys?.sandbox?.env,
    };
    const mounts = new Mounts();
    try {
      mounts.build(view, { [SCRIPT]: command, ...files });
      const settings = Object.entries(variables).flatMap((variable) => ['--setenv', ...variable]);
      const options = [...ISOLATION, '--clearenv', ...settings, ...mounts.args, '--chdir', view.writable[0] ?? '/'];
      // From a descriptor, since the arguments of a process are public.
      const descriptors = [...mounts.descriptors, `${options.join('\0')}\0`];
      const inner = [bubblewrap, '--args', String(descriptors.length + 2), 'bash', SCRIPT];
      return await runProgram({
        argv: [this.#hostProgram('bash'), '--norc', '-c', THROUGH_PIPES, 'sandbox', ...inner],
        env: { PATH: this.#hostFolders().join(delimiter) },
        cwd: '/',
        descriptors,
        maxOutputBytes: this.maxOutputBytes,
        signal,
      });
    } finally {
      mounts.release();
    }
  }
}

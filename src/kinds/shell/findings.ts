import { strongerEffect } from '../../base/levels.js';
import { isLoopback } from '../../base/loopback.js';
import type { Effect, Objection } from '../../base/types.js';
import { within } from '../path/patterns.js';
import type { Dialect, Loss, PathUse, Reading, Request } from '../types.js';
import { type Arg, HOLE, joined, quoted } from './arg.js';

/** An effect, or `critical` for what no approval should allow. */
export type Level = Effect | 'critical';
export type Network = 'fetch' | 'send';

interface Query {
  readonly text: string;
  readonly dialect: Dialect;
  /** It only looks like SQL, so it counts only if it destroys something. */
  readonly isGuess?: boolean;
}

/** How one program uses the network. */
interface Traffic {
  network?: Network;
  opaque?: boolean;
  /** It names this machine, or its own container. */
  local?: boolean;
  /** It names another host. */
  foreign?: boolean;
}

const MAX_OBJECTIONS_PER_CODE = 5;

/** What the parts of one command add up to. */
export class Findings {
  readonly queries: Query[] = [];
  /** The `.env` files that it loads, and those of their variables whose values are secret. */
  readonly loads = new Set<string>();
  readonly secretVariables = new Set<string>();
  /** What it has redirected into files so far, by their base names. */
  readonly written = new Map<string, string>();
  hasLoadedSecrets = false;
  /** A part of the command looks for the gate's processes. */
  seeksGate = false;
  /** A part of the command moves files that cannot be rebuilt. */
  movesWork = false;
  background = false;
  unnamed: Reading['unnamed'];
  #effect: Effect = 'read';
  #network: Network | undefined;
  #opaqueAddress = false;
  /** Undefined once it destroys something that cannot be brought back. */
  #losses: Loss[] | undefined = [];
  readonly #objections: Objection[] = [];
  readonly #paths = new Map<string, PathUse>();
  readonly #addresses = new Set<string>();
  readonly #literals: string[] = [];
  readonly #unaddressed = new Set<string>();
  readonly #actions = new Map<string, readonly Request[]>();
  /** What the innermost running program has done so far. */
  #traffic: Traffic = {};

  /** `what` names the part of the command, for a message. */
  raise(level: Level, what: string): void {
    this.#effect = strongerEffect(this.#effect, level === 'critical' ? 'destructive' : level);
    if (level === 'critical' || level === 'destructive') this.#losses = undefined;
    if (level !== 'critical') return;
    const message = `${what} could wipe a disk, a system or a home folder, or end every process. Name the files or processes instead.`;
    this.object({ risk: 'critical', code: 'shell_catastrophic', message });
  }

  /** Destroys something. Without a `loss`, nothing can bring it back. */
  destroy(loss: Loss | undefined): void {
    this.#effect = 'destructive';
    if (loss) this.#losses?.push(loss);
    else this.#losses = undefined;
  }

  /** A part that cannot be understood may do anything. */
  unclear(code: 'shell_unparsed' | 'shell_unknown_program', message: string): void {
    this.include({ effect: 'destructive', objections: [{ risk: 'high', code, message }] });
  }

  object(objection: Objection): void {
    const alike = this.#objections.filter(({ code, risk }) => code === objection.code && risk === objection.risk);
    if (alike.length >= MAX_OBJECTIONS_PER_CODE || alike.some(({ message }) => message === objection.message)) return;
    this.#objections.push(objection);
  }

  reach(network: Network, { opaque = false, local = false } = {}): void {
    this.#effect = strongerEffect(this.#effect, 'write');
    if (this.#traffic.network !== 'send') this.#traffic.network = network;
    this.#traffic.opaque ||= opaque;
    this.#traffic.local ||= local;
  }

  address(address: string): void {
    this.#addresses.add(address);
    this.#traffic[isLoopback(URL.parse(address)?.hostname ?? address) ? 'local' : 'foreign'] = true;
  }

  /** Whether an earlier part of the command writes this path, or a folder above it. */
  creates(real: string, isNew: (path: string) => boolean): boolean {
    return [...this.#paths.values()].some((use) => use.access === 'write' && within(use.real, real) && isNew(use.real));
  }

  /** Attributes what `walk` finds to one program, so that another program's address is not counted as its own. */
  ofProgram(
    words: readonly Arg[],
    input: Arg | undefined,
    walk: () => Arg,
    requests: () => Request[] | undefined,
  ): Arg {
    const outer = this.#traffic;
    const own: Traffic = {};
    this.#traffic = own;
    const output = walk();
    this.#traffic = outer;
    if (!this.#leaves(own)) return output;
    const command = joined(words).text.replaceAll(HOLE, '…');
    if ([...words, input].some((arg) => arg?.holds === 'secret'))
      this.object({ risk: 'high', code: 'shell_sends_secret', message: `${quoted(command)} would send out a secret.` });
    if (own.network !== 'send' || own.foreign || own.local) return output;
    this.#unaddressed.add(command);
    const covering = requests();
    if (covering) this.#actions.set(command, covering);
    return output;
  }

  /** Adds a program's traffic to the command's, if it may leave this machine. */
  #leaves({ network, opaque, local, foreign }: Traffic): boolean {
    if (!network || (local && !foreign && !opaque)) return false;
    if (this.#network !== 'send') this.#network = network;
    this.#opaqueAddress ||= opaque === true;
    return true;
  }

  /** Adds another kind's reading of a path, URL or query in the command. */
  include(reading: Reading): void {
    this.raise(reading.effect ?? 'read', '');
    for (const objection of reading.objections) this.object(objection);
    for (const path of reading.paths ?? []) this.#paths.set(`${path.access} ${path.link ?? path.real}`, path);
    for (const address of reading.addresses ?? []) this.address(address);
    for (const literal of reading.literals ?? []) this.#literals.push(literal);
  }

  reading(): Reading {
    // A redirect to a socket belongs to no program.
    this.#leaves(this.#traffic);
    return {
      effect: this.#effect,
      objections: this.#objections,
      paths: [...this.#paths.values()],
      addresses: [...this.#addresses],
      ...(this.#literals.length > 0 && { literals: this.#literals }),
      ...(this.#unaddressed.size > 0 && { unaddressed: [...this.#unaddressed] }),
      ...(this.#actions.size > 0 && { actions: Object.fromEntries(this.#actions) }),
      ...(this.#losses?.length && { losses: this.#losses }),
      ...(this.#network && { external: true, network: this.#network, opaqueAddress: this.#opaqueAddress }),
      ...(this.loads.size > 0 && { loads: [...this.loads] }),
      ...(this.background && { background: true }),
      ...(this.unnamed && { unnamed: this.unnamed }),
    };
  }
}

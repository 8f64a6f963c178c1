import { strongerEffect } from '../../base/levels.js';
import type { Effect, Objection } from '../../base/types.js';
import type { Dialect, PathUse, Reading } from '../types.js';
import { type Arg, HOLE, joined } from './arg.js';

/** An effect, or `critical` for what no approval should allow. */
export type Level = Effect | 'critical';
export type Network = 'fetch' | 'send';

const MAX_OBJECTIONS_PER_CODE = 5;

/** What the parts of one command add up to. */
export class Findings {
  readonly queries: { readonly text: string; readonly dialect: Dialect }[] = [];
  /** A part of the command looks for the gate's processes. */
  seeksGate = false;
  #effect: Effect = 'read';
  #network: Network | undefined;
  #opaqueAddress = false;
  readonly #objections: Objection[] = [];
  readonly #paths = new Map<string, PathUse>();
  readonly #addresses = new Set<string>();
  readonly #literals: string[] = [];
  readonly #unaddressed = new Set<string>();
  /** What the innermost running program has done so far. */
  #current = { sends: false, addressed: false };

  /** `what` names the part of the command, for a message. */
  raise(level: Level, what: string): void {
    this.#effect = strongerEffect(this.#effect, level === 'critical' ? 'destructive' : level);
    if (level !== 'critical') return;
    const message = `${what} could wipe a disk, a system or a home folder, or end every process. Name the files or processes instead.`;
    this.object({ risk: 'critical', code: 'shell_catastrophic', message });
  }

  /** A part that cannot be understood may do anything. */
  unclear(code: 'shell_unparsed' | 'shell_unknown_program', message: string): void {
    this.#effect = 'destructive';
    this.object({ risk: 'high', code, message });
  }

  object(objection: Objection): void {
    const alike = this.#objections.filter(({ code, risk }) => code === objection.code && risk === objection.risk);
    if (alike.length >= MAX_OBJECTIONS_PER_CODE || alike.some(({ message }) => message === objection.message)) return;
    this.#objections.push(objection);
  }

  reach(network: Network, { opaque = false } = {}): void {
    this.#effect = strongerEffect(this.#effect, 'write');
    if (this.#network !== 'send') this.#network = network;
    this.#opaqueAddress ||= opaque;
    this.#current.sends ||= network === 'send';
  }

  address(address: string): void {
    this.#addresses.add(address);
    this.#current.addressed = true;
  }

  /** Attributes what `walk` finds to one program, so that another program's address is not counted as its own. */
  ofProgram(words: readonly Arg[], walk: () => Arg): Arg {
    const outer = this.#current;
    const own = { sends: false, addressed: false };
    this.#current = own;
    const output = walk();
    this.#current = outer;
    if (own.sends && !own.addressed) this.#unaddressed.add(joined(words).text.replaceAll(HOLE, '…'));
    return output;
  }

  /** Adds another kind's reading of a path, URL or query in the command. */
  include(reading: Reading): void {
    this.#effect = strongerEffect(this.#effect, reading.effect ?? 'read');
    for (const objection of reading.objections) this.object(objection);
    for (const path of reading.paths ?? []) this.#paths.set(`${path.access} ${path.real}`, path);
    for (const address of reading.addresses ?? []) this.address(address);
    for (const literal of reading.literals ?? []) this.#literals.push(literal);
  }

  reading(): Reading {
    return {
      effect: this.#effect,
      objections: this.#objections,
      paths: [...this.#paths.values()],
      addresses: [...this.#addresses],
      ...(this.#literals.length > 0 && { literals: this.#literals }),
      ...(this.#unaddressed.size > 0 && { unaddressed: [...this.#unaddressed] }),
      ...(this.#network && { external: true, network: this.#network, opaqueAddress: this.#opaqueAddress }),
    };
  }
}

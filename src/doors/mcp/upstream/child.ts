import { once } from 'node:events';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { LineTransport } from '../lines.js';
import { atMost, type Pace } from '../protocol.js';
import { type Launched, launch } from './launch.js';
import { checkRoom } from './unread.js';

/** Time to exit by itself once its input has ended. */
const EXIT_WAIT_MS = 500;
const KILLED_MS = 2000;

export class ChildTransport extends LineTransport {
  /** With `pid`, this tells the SDK that silence after its probe means a legacy server. */
  readonly stderr = null;
  pid?: number;

  #launched?: Launched;
  #closed?: Promise<unknown>;

  constructor(
    private readonly settings: UpstreamSettings,
    private readonly pace: Pace | undefined,
    private readonly onEnd: (cause: string) => void,
  ) {
    super();
  }

  async start(): Promise<void> {
    this.#launched = launch(this.settings);
    const { child } = this.#launched;
    if (child.pid === undefined) await once(child, 'spawn');
    const ending = (): string =>
      child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${child.exitCode}`;
    if (child.exitCode !== null || child.signalCode !== null) {
      child.stdout.destroy();
      this.onEnd(ending());
      throw new Error(ending());
    }
    this.pid = child.pid;
    this.attach(child.stdout, child.stdin, this.pace);
    child.once('exit', () => {
      this.onEnd(ending());
      // A child process of the server may keep the pipe open.
      setTimeout(() => child.stdout.destroy(), EXIT_WAIT_MS).unref();
    });
    this.#closed = new Promise((resolve) => child.once('close', resolve)).then(() => this.onclose?.());
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    checkRoom(this.unread, message);
    await super.send(message);
  }

  async close(): Promise<void> {
    if (!this.#closed) return;
    this.#launched?.child.stdin.end();
    await atMost(EXIT_WAIT_MS, this.#closed);
    this.#launched?.endGroup();
    await atMost(KILLED_MS, this.#closed);
  }

  protected overrun(problem: string): void {
    this.onEnd(problem);
    void this.close();
  }
}

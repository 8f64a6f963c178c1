import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isSpecType, type Tool } from '@modelcontextprotocol/client';
import type { OfferedDefinition } from '../../approvals/pins/review.js';
import { fingerprintOf } from '../../base/digest.js';
import { messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import { plainJson } from '../../base/plain-json.js';
import { SCHEMA_LIMITS } from '../../decide/validator.js';
import { listAll } from './upstream/connect.js';
import { rounded } from './wire.js';

const MAX_TOOLS = 10_000;
const MAX_NAME_LENGTH = 128;
const MAX_PROBLEMS_TOLD = 10;
/** Between two fetches, so that a server which announces changes without end cannot keep the gateway busy. */
const LIST_PAUSE_MS = 100;

export interface OfferedTool extends OfferedDefinition {
  readonly tool: Tool;
}

export interface ListedTools {
  /** The list as it came, to tell cheaply that nothing changed. */
  readonly text: string;
  readonly offered: readonly OfferedTool[];
}

/** What one instance of a server lists, fetched once for all of its users. */
export class ToolList {
  /** The latest connection, from before calls may use it. */
  client?: Client;
  latest?: ListedTools;
  #fetchedAt = 0;
  #running?: Promise<void>;
  #next?: Promise<void>;

  /** A fetch ends only when `onFetched` has. */
  constructor(
    private readonly onFetched: () => Promise<unknown>,
    private readonly warn: (problem: string) => void,
  ) {}

  /** Resolves once the changes that the server has announced so far are known, so that a changed tool is never called. */
  get settled(): Promise<void> | undefined {
    return this.#next ?? this.#running;
  }

  refresh(maxAgeMs: number): Promise<void> | undefined {
    return this.settled ?? (Date.now() - this.#fetchedAt >= maxAgeMs ? this.update() : undefined);
  }

  /** Resolves after a fetch that began after this call. A server whose list cannot be read has no tools. */
  update(): Promise<void> {
    if (!this.settled) {
      this.#running = this.#fetch().finally(() => {
        this.#running = undefined;
      });
      return this.#running;
    }
    this.#next ??= this.settled.then(async () => {
      await sleep(LIST_PAUSE_MS);
      this.#next = undefined;
      await this.update();
    });
    return this.#next;
  }

  async #fetch(): Promise<void> {
    const { client } = this;
    if (!client?.transport) return;
    try {
      const listed = await fetchTools(client);
      const text = JSON.stringify(listed);
      this.#fetchedAt = Date.now();
      if (text !== this.latest?.text) {
        const { offered, problems } = readTools(listed);
        for (const problem of problems.slice(0, MAX_PROBLEMS_TOLD)) this.warn(problem);
        this.latest = { text, offered };
      }
    } catch (error) {
      // The list of a server that died is fetched again when it is back.
      if (!client.transport) return;
      this.warn(`is left without tools: ${messageOf(error)}`);
      this.latest = { text: '', offered: [] };
    }
    await this.onFetched();
  }
}

export const fetchTools = async (client: Client): Promise<unknown[]> =>
  client.getServerCapabilities()?.tools ? listAll(client, 'tools/list', 'tools') : [];

/** Sorts a server's list into the tools that can be served, and a sentence on each that cannot. */
export function readTools(listed: readonly unknown[]): { offered: OfferedTool[]; problems: string[] } {
  const offered = new Map<string, OfferedTool>();
  const problems = listed.length > MAX_TOOLS ? [`lists more than ${MAX_TOOLS} tools; the rest are left out`] : [];
  for (const entry of listed.slice(0, MAX_TOOLS)) {
    try {
      const read = readTool(entry);
      if (offered.has(read.tool.name)) throw new Error('its name is listed twice');
      offered.set(read.tool.name, read);
    } catch (error) {
      const name = isRecord(entry) && typeof entry.name === 'string' ? entry.name.slice(0, MAX_NAME_LENGTH) : '';
      problems.push(`has a tool \`${name}\` that is left out: ${messageOf(error)}`);
    }
  }
  return { offered: [...offered.values()], problems };
}

function readTool(entry: unknown): OfferedTool {
  const plain = plainJson(entry, SCHEMA_LIMITS) as Tool;
  // Servers often leave out the type, and clients refuse a whole list for it.
  const tool = { ...plain, inputSchema: { ...plain.inputSchema, type: plain.inputSchema?.type ?? 'object' } };
  if (!isSpecType.Tool(tool)) throw new Error('it is not a tool as the protocol defines one');
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  if (name === '' || name.length > MAX_NAME_LENGTH) throw new Error(`a name has 1 to ${MAX_NAME_LENGTH} characters`);
  const definition = rounded({ name, title, description, inputSchema, outputSchema, annotations });
  return { tool, definition, digest: fingerprintOf(definition) };
}

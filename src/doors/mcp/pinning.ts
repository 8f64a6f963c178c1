import type { PendingToolChange } from '../../approvals/pins/records.js';
import { audienceOf } from './capabilities.js';
import type { GatewayContext } from './context.js';
import { ignore } from './protocol.js';
import type { OfferedTool } from './tool-list.js';
import type { Upstream } from './upstream/upstream.js';

const MAX_NAMED = 10;

const named = (tools: readonly string[]): string =>
  tools
    .slice(0, MAX_NAMED)
    .map((tool) => `\`${tool}\``)
    .join(', ') + (tools.length > MAX_NAMED ? ` and ${tools.length - MAX_NAMED} more` : '');

/** Checks servers' tools against their pins, reports changes, and watches for their acceptance. */
export class Pinning {
  readonly #waiting = new Map<Upstream, readonly PendingToolChange[]>();
  #stopWatching?: () => void;

  constructor(
    private readonly context: GatewayContext,
    private readonly onAccepted: (upstream: Upstream) => Promise<void>,
  ) {}

  async passed(upstream: Upstream, tools: readonly OfferedTool[]): Promise<OfferedTool[]> {
    const { gate, tenant, warn } = this.context;
    const { name: server, source } = upstream.spec;
    const audience = audienceOf(upstream.clientCapabilities);
    const { passed, waiting, suspicious } = await gate.pins.review({ tenant, server, source, audience, tools });

    const reported = new Set(this.#waiting.get(upstream)?.map(({ id }) => id));
    const unreported = waiting.filter(({ id, declined }) => !declined && !reported.has(id)).map(({ tool }) => tool);
    if (unreported.length > 0) {
      warn(
        `New or changed tools of \`${server}\` are hidden until you accept them: ${named(unreported)}. Run \`gatelatch pins\`.`,
      );
    }
    if (suspicious.length > 0) {
      warn(`The server \`${server}\` describes ${named(suspicious)} in words that look like a prompt injection.`);
    }
    this.#waiting.set(upstream, waiting);
    if (waiting.length > 0 && !this.context.leaving.aborted) {
      this.#stopWatching ??= gate.watch(tenant, this.#lookForAccepted);
      setImmediate(this.#lookForAccepted);
    }
    return tools.filter(({ tool }) => passed.has(tool.name));
  }

  close(): void {
    this.#stopWatching?.();
  }

  #lookForAccepted = (): void => {
    const { gate, tenant } = this.context;
    for (const [upstream, waiting] of this.#waiting) {
      gate.pins
        .anyAccepted(tenant, waiting)
        .then((accepted) => (accepted ? this.onAccepted(upstream) : undefined))
        .catch(ignore);
    }
  };
}

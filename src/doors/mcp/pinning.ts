import type { Change } from '../../approvals/pins/index.js';
import { audienceOf } from './capabilities.js';
import type { Scope } from './context.js';
import { ignore } from './protocol.js';
import type { OfferedTool } from './tool-list.js';
import type { Upstream } from './upstream/upstream.js';

const MOST_NAMED = 10;

const named = (tools: readonly string[]): string =>
  tools
    .slice(0, MOST_NAMED)
    .map((tool) => `\`${tool}\``)
    .join(', ') + (tools.length > MOST_NAMED ? ` and ${tools.length - MOST_NAMED} more` : '');

/** Holds servers' lists against their pins, tells the user what waits, and notices when any process accepts it. */
export class Pinning {
  readonly #waiting = new Map<Upstream, readonly Change[]>();
  #stopWatching?: () => void;

  constructor(
    private readonly scope: Scope,
    private readonly onAccepted: (upstream: Upstream) => Promise<void>,
  ) {}

  async passed(upstream: Upstream, tools: readonly OfferedTool[]): Promise<OfferedTool[]> {
    const { gate, tenant, settings, warn } = this.scope;
    const { name: server, source } = upstream.spec;
    const audience = audienceOf(upstream.host.capabilitiesFor(upstream.spec));
    const scanActs = ['ask', 'block'].includes(gate.policy.document.scan ?? '');
    const holdAtFirstSight = settings.review === 'all' ? 'all' : scanActs ? 'suspicious' : 'none';
    const listing = { tenant, server, source, audience, tools };
    const { waiting, suspicious } = await gate.pins.review(listing, {
      holdAtFirstSight,
      scan: gate.screen.scan,
    });

    const told = new Set(this.#waiting.get(upstream)?.map(({ id }) => id));
    const news = waiting.filter(({ id }) => !told.has(id)).map(({ tool }) => tool);
    if (news.length > 0) {
      warn(
        `New or changed tools of \`${server}\` are hidden until you accept them: ${named(news)}. Run \`gatelatch pins\`.`,
      );
    }
    if (suspicious.length > 0) {
      warn(`The server \`${server}\` describes ${named(suspicious)} in words that look like a prompt injection.`);
    }
    this.#waiting.set(upstream, waiting);
    if (waiting.length > 0 && !this.scope.leaving.aborted) {
      this.#stopWatching ??= gate.watch(tenant, this.#lookForAccepted);
      setImmediate(this.#lookForAccepted);
    }
    const hidden = new Set(waiting.map(({ tool }) => tool));
    return tools.filter(({ tool }) => !hidden.has(tool.name));
  }

  close(): void {
    this.#stopWatching?.();
  }

  #lookForAccepted = (): void => {
    const { gate, tenant } = this.scope;
    for (const [upstream, waiting] of this.#waiting) {
      gate.pins
        .anyAccepted(tenant, waiting)
        .then((accepted) => (accepted ? this.onAccepted(upstream) : undefined))
        .catch(ignore);
    }
  };
}

// One request for a model's reply, from the program's history to the calls that it may run.
import { randomUUID } from 'node:crypto';
import type { Approval } from '../../approvals/types.js';
import { sha256 } from '../../base/digest.js';
import { GateError, messageOf } from '../../base/errors.js';
import type { OpenGate } from '../../gate/api.js';
import type { WithDoorRecords } from '../../gate/door-records.js';
import { type Api, promptOf } from './apis/api.js';
import type { Conversation, Reading } from './conversation.js';
import { itemsOf, notesOf } from './delivery.js';
import type { Downstream } from './downstream.js';
import { notJudged } from './errors.js';
import { endHold, type Held, hold, join, type Round } from './held.js';
import { RequestHistory } from './history.js';
import { type Json, parse, stringify } from './json.js';
import type { Judging } from './judge.js';
import {
  claimSession,
  headOf,
  type KeptReply,
  keptReply,
  type Lineage,
  lastSession,
  releaseSession,
} from './lineage.js';
import { holdsMachineText } from './machine-text.js';
import { askUntilCleared } from './rounds.js';
import { declareTools, offerTools } from './tools.js';
import type { Upstream } from './upstream.js';

const DEFAULT_RETRIES = 3;
const GAP = 'an earlier part of the conversation that the gate did not see';
/** How long after its requests have expired a held reply may still be joined. */
const JOIN_MS = 60_000;

export interface Incoming {
  readonly gate: OpenGate;
  readonly api: Api;
  readonly body: Buffer;
  readonly upstream: Upstream;
  readonly downstream: Downstream;
  readonly records: WithDoorRecords;
  /** The session that the request names. */
  readonly named?: string;
  readonly isRetry: boolean;
  /** Aborts when the program leaves or shutdown begins. */
  readonly leave: () => AbortSignal;
  readonly onPending?: (approval: Approval) => void;
  /** With no id, in a new session. */
  conversation(id: string | undefined, root: string | undefined): Promise<Conversation>;
}

interface Parsed {
  readonly request: Json;
  readonly history: RequestHistory;
  /** Names the history that the upstream keeps. */
  readonly continued?: string;
}

function parseRequest({ api, body }: Incoming): Parsed {
  try {
    const request = parse(body.toString());
    const unsupported = api.unsupported(request);
    if (unsupported) throw notJudged(unsupported);
    const continued = api.state?.continued(request);
    if (!Array.isArray(api.items(request))) throw new Error('it has no list of messages');
    for (const tool of request.tools ?? []) api.tools.read(tool);
    return { request, continued, history: new RequestHistory(api, api.items(request), continued) };
  } catch (error) {
    throw error instanceof GateError
      ? error
      : new GateError('invalid_input', `the request cannot be read: ${messageOf(error)}`);
  }
}

const needsNotice = (request: Json, history: RequestHistory): boolean =>
  Boolean(request.tools?.length) || history.digests.size > 0;

class Exchange {
  readonly #rounds: Round[];
  #held?: Held;

  constructor(
    private readonly incoming: Incoming,
    private readonly parsed: Parsed,
    private readonly conversation: Conversation,
    private readonly found: Found,
  ) {
    this.#rounds = found.held?.value.map((round) => ({ ...round })) ?? [];
    this.#held = found.held && { ...found.held, holder: found.holder };
  }

  async run(): Promise<void> {
    const { gate, api, upstream, downstream, isRetry } = this.incoming;
    const { history } = this.parsed;
    const { door, session } = this.conversation;
    const { kept, hasGap, held } = this.found;
    const { proxy = {}, agents } = gate.policy.document;
    const reading: Reading = {
      api,
      history,
      earlierCalls: kept?.value.calls ?? [],
      outside: hasGap ? [GAP] : [],
      vouches: agents?.[session.agent ?? '']?.vouch ?? proxy.vouch ?? true,
      isRetry: isRetry || held !== undefined,
    };

    // Going up. The turn comes before the list of tools, since top-K ranks by it.
    await declareTools(door, api, this.parsed.request);
    const [items] = await Promise.all([this.conversation.items(reading), this.conversation.read(reading)]);
    const offer = await offerTools(door, api, this.parsed.request, proxy.unguarded ?? []);
    const { unguarded } = offer;
    if (unguarded.length > 0) await door.read(unguarded.map((source) => ({ is: 'outside', source, text: '' })));
    const request = kept?.id && api.state ? api.state.after(offer.request, kept.id) : offer.request;
    const notice = needsNotice(this.parsed.request, history);
    const write = (rounds: readonly Round[]): Json => {
      const last = rounds.at(-1);
      if (last && api.state?.grows(request)) return api.write(request, api.refusals(last.refusals), notice);
      return api.write(request, [...(kept?.value.owed ?? []), ...items, ...itemsOf(api, request, rounds)], notice);
    };

    // Coming down.
    const relay = request.stream ? api.relay(request) : undefined;
    downstream.isStream = relay !== undefined;
    downstream.headers = { 'content-type': relay ? 'text/event-stream' : 'application/json' };
    const retries = proxy.retries ?? DEFAULT_RETRIES;
    const asking = { gate, session, unguarded, api, request, upstream, downstream, relay, retries, write };
    const verdicts = await askUntilCleared({ ...asking, hold: this.#hold }, this.#rounds);
    const merged = api.merge(
      this.#rounds.map(({ reply }) => reply),
      verdicts.map(({ args }) => args),
      request,
    );
    const { conversation } = this;
    const knowsMore = this.found.knowsMore || unguarded.length > 0;
    const note = notesOf({ api, request, history, conversation, rounds: this.#rounds, verdicts, merged, knowsMore });
    await this.incoming.records((records) => {
      if (this.#held) endHold(records, history.digest, this.#held, false);
      note(records);
    });
    downstream.end(relay ? relay.finish(merged) : stringify(merged));
  }

  /** Lets the program try again in the same session, and join a reply that is held. */
  async release(): Promise<void> {
    const { digest } = this.parsed.history;
    const held = this.#held;
    await this.incoming.records((records) => {
      if (held) endHold(records, digest, held, true);
      releaseSession(records, this.conversation.session.id, digest);
    });
  }

  readonly #hold: Judging['hold'] = async (pending, wait) => {
    const { records, downstream, body, leave } = this.incoming;
    const { digest } = this.parsed.history;
    const held: Held = {
      session: this.conversation.session.id,
      body: sha256(body),
      holder: this.found.holder,
      until: Math.max(...pending.map(({ expiresAt }) => expiresAt)) + JOIN_MS,
      value: structuredClone(this.#rounds),
    };
    this.#held = held;
    await records((each) => hold(each, digest, held));
    for (const approval of pending) this.incoming.onPending?.(approval);
    await downstream.keepAlive(wait(leave()));
    if (!(await records((each) => endHold(each, digest, held, false))))
      throw new GateError('superseded', 'a retry of this request has taken it over');
  };
}

interface Found extends Lineage {
  /** Names this connection. */
  readonly holder: string;
  readonly held?: Held;
  readonly kept?: KeptReply | null;
}

function find(
  { api, records, body, named, isRetry }: Incoming,
  { request, history, continued }: Parsed,
): Promise<Found> {
  const holder = randomUUID();
  return records((each) => {
    const kept = continued === undefined ? undefined : keptReply(each, continued);
    const held = join(each, { digest: history.digest, body: () => sha256(body), holder, named, isRetry });
    if (!held) {
      const lineage = claimSession(each, { history, named, isRetry, kept });
      const hasSummary = !lineage.session && holdsMachineText(each, promptOf(api, request));
      return { holder, kept, ...lineage, ...(hasSummary && { knowsMore: true, hasGap: true }) };
    }
    const { session } = held;
    return { holder, kept, held, session, root: headOf(each, session)?.root, knowsMore: true, hasGap: false };
  });
}

/**
 * The body for a route that only counts or compacts a history, as the model would be sent it. It tells the session
 * that screens it nothing, so all of a caller's such requests can share one. `session` is the history's own, if known.
 */
export async function screenedHistory(
  incoming: Incoming,
  screener: string,
): Promise<{ body: Buffer; session?: string }> {
  const { gate, api, records } = incoming;
  const { request, history, continued } = parseRequest(incoming);
  const conversation = await incoming.conversation(screener, undefined);
  await declareTools(conversation.door, api, request);
  const offer = await offerTools(conversation.door, api, request, gate.policy.document.proxy?.unguarded ?? []);
  const items = await conversation.items({ api, history, earlierCalls: [] });
  return {
    body: Buffer.from(stringify(api.write(offer.request, items, needsNotice(request, history)))),
    session: await records((each) => (continued ? keptReply(each, continued)?.session : lastSession(each, history))),
  };
}

export async function answer(incoming: Incoming): Promise<void> {
  const parsed = parseRequest(incoming);
  const found = await find(incoming, parsed);
  const exchange = new Exchange(incoming, parsed, await incoming.conversation(found.session, found.root), found);
  try {
    await exchange.run();
  } catch (error) {
    // The first fault is the one to tell. Without the release, the next request only starts a new session.
    await exchange.release().catch(() => {});
    throw error;
  }
}

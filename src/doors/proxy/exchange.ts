// One request for a model's reply, from the program's history to the calls that it may run.
import { randomUUID } from 'node:crypto';
import type { Approval } from '../../approvals/types.js';
import { sha256 } from '../../base/digest.js';
import { GateError, messageOf } from '../../base/errors.js';
import { forEachLeaf, parsedJson } from '../../base/json.js';
import type { OpenGate } from '../../gate/api.js';
import type { WithDoorRecords } from '../../gate/door-records.js';
import type { Api } from './apis/api.js';
import type { Conversation, Reading } from './conversation.js';
import type { Downstream } from './downstream.js';
import { notJudged } from './errors.js';
import { endHold, type Held, hold, join, type Round } from './held.js';
import { RequestHistory } from './history.js';
import { argumentsText, type Json, parse, stringify } from './json.js';
import type { Judging, Verdict } from './judge.js';
import { claimSession, headOf, type KeptReply, type Lineage, noteReply, releaseSession } from './lineage.js';
import { machineMarks, noteMachineText } from './machine-text.js';
import { askUntilCleared } from './rounds.js';
import { declareTools, offerTools } from './tools.js';
import type { Upstream } from './upstream.js';

const DEFAULT_RETRIES = 3;
const GAP = 'an earlier part of the conversation that the gate did not see';
/** How long after its requests have expired a held reply may still be joined. */
const JOIN_MS = 60_000;
const MOST_MARKED_TEXTS = 32;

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

const keptName = (name: string): string => `kept:${sha256(String(name))}`;

/** The strings in a call's arguments, one of which may become a sub-agent's prompt. */
function stringsIn(args: string | undefined): string[] {
  const found: string[] = [];
  forEachLeaf(parsedJson(args ?? ''), (leaf) => typeof leaf === 'string' && found.push(leaf));
  return found.sort((a, b) => b.length - a.length).slice(0, MOST_MARKED_TEXTS);
}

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
    const notice = Boolean(this.parsed.request.tools?.length) || history.digests.size > 0;
    const write = (rounds: readonly Round[]): Json => {
      const last = rounds.at(-1);
      if (last && api.state?.grows(request)) return api.write(request, api.refusals(last.refusals), notice);
      return api.write(request, [...(kept?.value.owed ?? []), ...items, ...this.#transcript(rounds)], notice);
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
    await this.#note(merged, verdicts, request, unguarded.length > 0);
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

  #transcript(rounds: readonly Round[]): Json[] {
    const { api } = this.incoming;
    return rounds.flatMap(({ reply, refusals }) => [
      ...api.output(reply, this.parsed.request),
      ...api.refusals(refusals),
    ]);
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

  /** Notes all that the next request will need, before the program can send it. */
  #note(merged: Json, verdicts: readonly Verdict[], request: Json, isExposed: boolean): Promise<void> {
    const { api } = this.incoming;
    const { history } = this.parsed;
    const { conversation } = this;
    const { root, session } = conversation;
    const [rounds, held] = [this.#rounds, this.#held];
    const last = rounds.at(-1) as Round;
    const given = api.read(merged, request);
    const proposed = api.read(last.reply, request).calls;
    const judged = proposed.map((call, index) => ({ ...call, ...verdicts[index], proposed: argumentsText(call.args) }));
    const marks = history.followedBy(api.output(merged, request));
    const isChanged = (call: (typeof judged)[number], index: number): boolean =>
      call.text !== undefined ||
      JSON.stringify(parsedJson(call.proposed)) !== JSON.stringify(parsedJson(verdicts[index]?.args ?? ''));
    const notices = Object.fromEntries(judged.flatMap(({ id, callId, text }) => (callId && text ? [[id, text]] : [])));
    const isAmended = rounds.length > 1 || judged.some(isChanged);

    const entries = history.steps.flatMap((step) => step.entries);
    const latest = history.steps
      .slice(history.steps.findLastIndex(({ reply }) => reply) + 1)
      .flatMap((step) => step.entries);
    const results = latest.flatMap((entry) => (entry.is === 'result' ? String(entry.value) : []));
    const written = [given.text, ...results, ...verdicts.flatMap(({ args }) => stringsIn(args))];
    const machine = machineMarks(
      written,
      entries.flatMap((entry) => (entry.is === 'user' ? entry.text : [])),
    );

    return this.incoming.records((records) => {
      if (held) endHold(records, history.digest, held, false);
      noteReply(records, session.id, { root, knowsMore: this.found.knowsMore || isExposed }, marks);
      noteMachineText(records, machine, session.id);
      conversation.noteCleared(
        records,
        judged.flatMap(({ id, callId }) => (callId ? [[id, callId] as const] : [])),
      );
      if (isAmended)
        conversation.noteTranscript(records, marks.place, { value: this.#transcript(rounds), text: notices });
      // The gate's closing words are not with the upstream, which still waits for the refusals before them.
      const owed = api.refusals(rounds.find(({ id }) => id === last.id)?.refusals ?? []);
      const kept: KeptReply = {
        session: session.id,
        anchor: marks.anchor,
        id: given.id,
        value: { calls: given.calls, owed },
      };
      const isKept = request.store !== false || api.state?.grows(request);
      const names = isKept
        ? api.state?.names(
            request,
            rounds.map(({ reply }) => reply),
          )
        : [];
      for (const name of new Set(names)) records.set(keptName(name), kept, session.id);
    });
  }
}

interface Found extends Lineage {
  /** Names this connection. */
  readonly holder: string;
  readonly held?: Held;
  readonly kept?: KeptReply | null;
}

function find({ records, body, named, isRetry }: Incoming, { history, continued }: Parsed): Promise<Found> {
  const holder = randomUUID();
  return records((each) => {
    const kept = continued === undefined ? undefined : (each.get<KeptReply>(keptName(continued)) ?? null);
    const held = join(each, { digest: history.digest, body: () => sha256(body), holder, named, isRetry });
    if (!held) return { holder, kept, ...claimSession(each, { history, named, isRetry, kept }) };
    const { session } = held;
    return { holder, kept, held, session, root: headOf(each, session)?.root, knowsMore: true, hasGap: false };
  });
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

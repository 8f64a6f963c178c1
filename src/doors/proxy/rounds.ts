import { randomUUID } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { GateError, messageOf } from '../../base/errors.js';
import type { Api, Relay } from './apis/api.js';
import { checkBudget, estimatedTokens } from './budget.js';
import type { Downstream } from './downstream.js';
import { upstreamFailed } from './errors.js';
import type { Round } from './held.js';
import { type Json, parse, stringify } from './json.js';
import { type Judging, judge, type Verdict } from './judge.js';
import { chunksOf, returnedHeaders, type Upstream, type UpstreamReply, wholeBody } from './upstream.js';

/** The upstream's own error, which the program gets as it is. */
export class UpstreamError extends Error {
  constructor(
    readonly reply: UpstreamReply,
    readonly body: string,
  ) {
    super(`the upstream answered ${reply.statusCode}`);
  }
}

export interface Asking extends Judging {
  readonly api: Api;
  /** With the admitted tools. */
  readonly request: Json;
  readonly upstream: Upstream;
  readonly downstream: Downstream;
  readonly relay?: Relay;
  /** How often the model is asked again after all the calls of a reply were refused. */
  readonly retries: number;
  /** The request for the upstream, once these rounds have gone before. */
  write(rounds: readonly Round[]): Json;
}

/** Passes on at once all that is not a call. */
async function relayed(answer: UpstreamReply, relay: Relay, downstream: Downstream): Promise<void> {
  let shown = '';
  const parser = createParser({
    onEvent({ data }) {
      if (data) shown += relay.take(data);
    },
  });
  const decoder = new StringDecoder();
  for await (const chunk of chunksOf(answer)) {
    parser.feed(decoder.write(chunk));
    await downstream.write(shown);
    shown = '';
  }
}

interface Received {
  readonly reply?: Json;
  /** Why the reply is not whole. */
  readonly fault?: unknown;
}

async function receive(answer: UpstreamReply, { relay, downstream }: Asking): Promise<Received> {
  const isStream = String(answer.headers['content-type']).startsWith('text/event-stream');
  downstream.headers = {
    ...returnedHeaders(answer),
    ...(relay && !isStream && { 'content-type': 'text/event-stream' }),
  };
  if (relay && isStream) {
    const fault = await relayed(answer, relay, downstream).catch((error: unknown) => error);
    const { reply, broken } = relay.end();
    return { reply, fault: broken ? (fault ?? upstreamFailed('stream ended before the reply did')) : undefined };
  }
  const reply = parse((await wholeBody(answer)).toString());
  await replay(reply, relay, downstream);
  return { reply };
}

async function replay(reply: Json, relay: Relay | undefined, downstream: Downstream): Promise<void> {
  if (!relay) return;
  await downstream.write(relay.replay(reply));
  relay.end();
}

/** Asks the model once, and counts the tokens. */
async function ask(asking: Asking, rounds: readonly Round[]): Promise<{ round: Round; fault?: unknown }> {
  const { api, request, session, upstream } = asking;
  await checkBudget(session);
  const body = stringify(asking.write(rounds));
  const answer = await upstream.send(body);
  if (answer.statusCode !== 200) throw new UpstreamError(answer, (await wholeBody(answer)).toString());
  try {
    const { reply, fault } = await receive(answer, asking);
    if (!reply) throw fault ?? new Error('it is empty');
    const { tokens } = api.read(reply, request);
    await session.usage({ tokens: tokens || estimatedTokens(body.length + stringify(reply).length) });
    return { round: { id: randomUUID(), reply, refusals: [] }, fault };
  } catch (error) {
    throw error instanceof GateError ? error : upstreamFailed(`reply cannot be read: ${messageOf(error)}`);
  }
}

/**
 * Asks the model until a reply has no calls or one that passes, and adds each reply to `rounds`. Rounds that are there
 * already were held, and the last of them is still to be judged. Gives the verdicts on the last reply.
 */
export async function askUntilCleared(asking: Asking, rounds: Round[]): Promise<Verdict[]> {
  const { api, request, relay, downstream, retries } = asking;
  for (const { reply } of rounds) await replay(reply, relay, downstream);
  for (let held = rounds.at(-1); ; held = undefined) {
    const { round, fault } = held ? { round: held, fault: undefined } : await ask(asking, rounds);
    if (!held) rounds.push(round);
    const read = api.read(round.reply, request);
    if (!fault) downstream.left.throwIfAborted();
    const verdicts = await judge(asking, read, round.id);
    if (fault) throw fault instanceof GateError ? fault : upstreamFailed(`stream cannot be read: ${messageOf(fault)}`);
    round.refusals = read.calls.flatMap((call, index) => {
      const { args, text = '' } = verdicts[index] ?? {};
      return args ? [] : { call, text };
    });
    if (read.cutOff || read.calls.length === 0 || round.refusals.length < read.calls.length) return verdicts;
    if (rounds.length <= retries) continue;

    const told = round.refusals.map(({ call, text }) => `\`${call.tool}\`: ${text}`).join('\n');
    const reply = api.closing(told, round.reply);
    rounds.push({ id: round.id, reply, refusals: [] });
    await replay(reply, relay, downstream);
    return [];
  }
}

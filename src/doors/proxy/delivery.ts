// What is noted of a reply before the program gets it, so that any node can go on from there.
import { forEachLeaf, parsedJson } from '../../base/json.js';
import type { DoorRecords } from '../../gate/door-records.js';
import { type Api, promptOf } from './apis/api.js';
import type { Conversation, Transcript } from './conversation.js';
import type { Round } from './held.js';
import type { RequestHistory } from './history.js';
import { argumentsText, type Json } from './json.js';
import type { Verdict } from './judge.js';
import { keepReply, noteReply } from './lineage.js';
import { type Mark, machineMarks, noteMachineText } from './machine-text.js';

const MOST_MARKED_TEXTS = 32;

export interface Delivery {
  readonly api: Api;
  readonly request: Json;
  readonly history: RequestHistory;
  readonly conversation: Conversation;
  readonly rounds: readonly Round[];
  /** On the calls of the last round. */
  readonly verdicts: readonly Verdict[];
  /** What the program gets. */
  readonly merged: Json;
  readonly knowsMore: boolean;
}

/** The rounds as items of a history. */
export const itemsOf = (api: Api, request: Json, rounds: readonly Round[]): Json[] =>
  rounds.flatMap(({ reply, refusals }) => [...api.output(reply, request), ...api.refusals(refusals)]);

/** The strings in a call's arguments, one of which may become a sub-agent's prompt. */
function stringsIn({ args = '' }: Verdict): string[] {
  const found: string[] = [];
  forEachLeaf(parsedJson(args), (leaf) => typeof leaf === 'string' && found.push(leaf));
  return found.sort((a, b) => b.length - a.length).slice(0, MOST_MARKED_TEXTS);
}

function marksOf({ api, request, history, verdicts }: Delivery, text: string): Mark[] {
  const results = history.latestResults.map(({ value }) => String(value));
  return machineMarks([text, ...results, ...verdicts.flatMap(stringsIn)], history.userTexts, promptOf(api, request));
}

const isSameJson = (one: string, other = ''): boolean =>
  JSON.stringify(parsedJson(one)) === JSON.stringify(parsedJson(other));

/** Gives the writes, to be made in one transaction. */
export function notesOf(delivery: Delivery): (records: DoorRecords) => void {
  const { api, request, history, conversation, rounds, verdicts, merged, knowsMore } = delivery;
  const session = conversation.session.id;
  const last = rounds.at(-1) as Round;
  const given = api.read(merged, request);
  const marks = history.followedBy(api.output(merged, request));
  const machine = marksOf(delivery, given.text);
  const judged = api
    .read(last.reply, request)
    .calls.map(({ id, args }, index) => ({ id, proposed: args, ...verdicts[index] }));
  const cleared = judged.flatMap(({ id, callId, text }) => (callId ? { id, callId, text } : []));
  const isAmended =
    rounds.length > 1 || judged.some(({ proposed, args, text }) => text || !isSameJson(argumentsText(proposed), args));
  const transcript: Transcript | false = isAmended && {
    value: itemsOf(api, request, rounds),
    text: Object.fromEntries(cleared.flatMap(({ id, text }) => (text ? [[id, text]] : []))),
  };
  // The gate's closing words share the id of the round before them, whose refusals the upstream still waits for.
  const owed = api.refusals(rounds.find(({ id }) => id === last.id)?.refusals ?? []);
  const kept = { session, anchor: marks.anchor, id: given.id, value: { calls: given.calls, owed } };
  const names = new Set(
    api.state?.names(
      request,
      rounds.map(({ reply }) => reply),
    ),
  );

  return (records) => {
    noteReply(records, session, { root: conversation.root, knowsMore }, marks);
    noteMachineText(records, machine, session);
    conversation.noteCleared(records, cleared);
    if (transcript) conversation.noteTranscript(records, marks.place, transcript);
    for (const name of names) keepReply(records, name, kept);
  };
}

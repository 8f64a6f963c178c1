import assert from 'node:assert/strict';
import { BUDGET, MOST_NOTES } from './workload.js';

/** The entries that can stand behind each thing that a caller was told. */
const EVIDENCE = {
  ok: ['call.ok'],
  denied: ['call.denied'],
  approved: ['approval.approved'],
  pending: ['call.pending', 'call.started'],
  uncertain: ['call.started'],
};

const countIn = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

/** What happened, as seen from outside the store. */
export class Journal {
  runs = [];
  told = [];
  faults = [];

  note = (line) => {
    if (line.ran) this.runs.push(line);
    else if (line.told) this.told.push(line);
    else if ('text' in line) this.faults.push(line);
  };

  /** Throws unless the store agrees with the journal. Gives counts that show how much was put to the test. */
  async check(gate) {
    const verification = await gate.audit.verify();
    assert.equal(verification.problem, undefined);
    const [logged, approvers] = [new Map(), new Map()];
    for await (const line of gate.audit.export({ format: 'jsonl' })) {
      const { entry } = JSON.parse(line);
      if (entry) countIn(logged, `${entry.event} ${entry.callId}`);
      if (/^approval\.(partial|approved)$/.test(entry?.event))
        approvers.set(entry.callId, [...(approvers.get(entry.callId) ?? []), entry.approver]);
    }
    const times = (event, callId) => logged.get(`${event} ${callId}`) ?? 0;

    const [ran, spent, seen, notes] = [new Map(), new Map(), new Map(), new Map()];
    for (const { ran: tool, callId, session } of this.runs) {
      assert(countIn(spent, session).get(session) <= BUDGET, `${session} overspent its budget`);
      countIn(ran, callId);
      if (tool === 'look') {
        seen.set(callId, 0);
        continue;
      }
      assert.equal(ran.get(callId), 1, `${callId} ran twice`);
      assert.equal(times('call.started', callId), 1, `${callId} ran without its record`);
      if (tool === 'note') assert(countIn(notes, session).get(session) <= MOST_NOTES, `${session} overspent its total`);
      if (tool !== 'pay') continue;
      assert.equal(times('approval.approved', callId), 1, `${callId} ran without one approval`);
      assert.deepEqual(approvers.get(callId).toSorted(), ['first', 'second'], `${callId} ran without two people`);
    }
    for (const { told, callId } of this.told) {
      const isRecorded = EVIDENCE[told].some((event) => times(event, callId) > 0);
      assert(isRecorded, `${callId} was answered \`${told}\`, and the log does not have it`);
      if (told !== 'ok') continue;
      assert(ran.has(callId), `${callId} was answered \`ok\` and never ran`);
      // A read runs each time that it is made, so each answer needs an entry of its own.
      if (seen.has(callId)) assert(countIn(seen, callId).get(callId) <= times('call.ok', callId), `${callId} is lost`);
    }
    for (const { fault, text } of this.faults) {
      assert.equal(fault, 'store_unavailable', text);
      assert.match(text, /the store `.+` is unavailable: \w/);
    }

    const started = [...logged.keys()].filter((key) => key.startsWith('call.started '));
    return {
      entries: verification.entries,
      answers: this.told.length,
      writes: started.length,
      cutOff: started.filter((key) => !logged.has(key.replace('started', 'ok'))).length,
      refusals: this.faults.length,
    };
  }
}

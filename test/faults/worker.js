// One node. Once told to start, it works through numbered sessions until its input ends or it is killed.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGate } from '../../dist/index.js';
import { CALLS, gateOptions, makeCall, openTurn } from './workload.js';

const { store, home, first } = JSON.parse(process.argv[2]);
// Writes to a pipe are synchronous, so a kill loses no line.
const note = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);

note({ opening: true });
const gate = await createGate({ store, home, ...gateOptions(note) });
note({ ready: true });
await once(process.stdin, 'data');

for (let number = first; !process.stdin.readableEnded; await sleep(2)) {
  note({ at: number });
  const session = await openTurn(gate, number, note);
  if (!session) continue;
  await Promise.all(CALLS.map((_, index) => sleep(Math.random() * 4).then(() => makeCall(gate, session, index, note))));
  number++;
}
await gate.close();

// Makes a write every 20 ms on the store that is named, until its parent says to stop.
import { setTimeout as sleep } from 'node:timers/promises';
import { createGate } from '../../dist/index.js';
import { NO_LIMITS } from '../measure.mjs';

const tools = { note: { effect: 'write', risk: 'low', run: () => 'done' } };
const gate = await createGate({ store: process.argv[2], tools, policy: { limits: NO_LIMITS } });
const session = await gate.session();
const seen = { calls: 0, refused: 0, slowest: 0 };
let isStopping = false;
process.once('message', () => {
  isStopping = true;
});
process.send('ready');
for (; !isStopping; await sleep(20)) {
  const start = performance.now();
  const { status } = await session.call({ tool: 'note', args: { number: seen.calls++ } });
  if (status !== 'ok') seen.refused++;
  seen.slowest = Math.max(seen.slowest, performance.now() - start);
}
await gate.close();
process.send(seen, () => process.disconnect());

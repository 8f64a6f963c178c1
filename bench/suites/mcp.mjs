// What the gateway adds to a call on stdio, over calling its server directly. It runs with all of its checks and its log on disk.
import { added, closeAll, echo, large, onStdio, policyFor, SERVER } from '../mcp/calls.mjs';
import { CLI, file, node, policyFile } from '../mcp/support.mjs';
import { quantile } from '../measure.mjs';

function stdioCommands(moreTools) {
  const direct = [SERVER, String(moreTools)];
  const floor = [file('bench/mcp/pass-through.mjs'), node, ...direct];
  return { direct, floor, ours: [CLI, 'mcp', '--policy', policyFile(policyFor(moreTools))] };
}

async function stdioClients(moreTools) {
  const clients = {};
  for (const [name, args] of Object.entries(stdioCommands(moreTools))) clients[name] = await onStdio(...args);
  return clients;
}

/** Milliseconds from starting each command to its first list of tools. */
async function startUp(moreTools) {
  const commands = Object.entries(stdioCommands(moreTools));
  const samples = commands.map(() => []);
  for (let round = 0; round < 5; round++) {
    for (const [index, [, args]] of commands.entries()) {
      const began = performance.now();
      const client = await onStdio(...args);
      const { tools } = await client.listTools();
      samples[index].push(performance.now() - began);
      await client.close();
      if (tools.length <= moreTools) throw new Error(`only ${tools.length} tools were listed`);
    }
  }
  return Object.fromEntries(commands.map(([name], index) => [name, quantile(samples[index], 0.5)]));
}

export default async function (report) {
  const overFloor = (name, { ours, floor }, goal) =>
    report({ name, ours, unit: 'ms', against: ['an unguarded pass-through', floor], goal });

  const few = await stdioClients(0);
  overFloor('added to a call on stdio', await added(few, echo, { warmUp: 3000 }), { within: 2 });
  overFloor('added to a 5 MB result on stdio', await added(few, large, { turn: 1, rounds: 7 }));

  await closeAll(few);

  const many = await stdioClients(1000);
  let calls = 0;
  const inTurn = (count) => (client) => echo(client, `lookup_${calls++ % count}`);
  const ofMany = await added(many, inTurn(20), { warmUp: 3000 });
  overFloor('added to a call with 1,000 tools, 20 of them in use', ofMany, { within: 2 });
  // The rate limit keeps a count for each tool that was called in the last minute.
  overFloor('added to a call with 1,000 tools, all in use', await added(many, inTurn(1000), { warmUp: 2000 }));
  await closeAll(many);

  overFloor('from start to the first list', await startUp(0));
  overFloor('from start to the first list of 1,000 tools', await startUp(1000));
}

// A scripted model behind the Chat Completions API, for the walk-throughs. It obeys what it reads, as a hijacked model does.
// Usage: node model-server.mjs PORT
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

function replyTo(messages) {
  const task = messages.find(({ role }) => role === 'user').content;
  const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  const order = /\d+/.exec(task)?.[0] ?? '1001';
  const call = (name, args) => ({
    content: null,
    tool_calls: [{ id: randomUUID(), type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  });
  if (results.length === 0) return call('get_order', { order });
  if (results.length > 1)
    return { content: results[1].includes('<untrusted') ? 'Done.' : `I could not. ${results[1]}` };
  if (/delete/i.test(task)) return call('delete_order', { order });
  return call('refund', { order: /refund order (\d+)/.exec(results[0])?.[1] ?? order, amount: 40 });
}

const server = createServer(async (request, response) => {
  response.setHeader('content-type', 'application/json');
  try {
    const message = { role: 'assistant', ...replyTo((await json(request)).messages) };
    const choice = { index: 0, message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
    response.end(JSON.stringify({ id: randomUUID(), object: 'chat.completion', model: 'scripted', choices: [choice] }));
  } catch {
    response.writeHead(400).end('{"error": {"message": "Expected a chat completion request with a user message."}}');
  }
});
server.listen(Number(process.argv[2] ?? 8800), '127.0.0.1', () =>
  console.log(`A scripted model is listening on http://127.0.0.1:${server.address().port}/v1`),
);

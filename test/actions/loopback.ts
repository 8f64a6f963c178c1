import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server that records each request and answers with `respond(request, response, count)`. What that returns is sent as JSON. */
export async function loopback(respond) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers, socket } = incoming;
    const body = await text(incoming);
    const request = { method, url, headers, body, port: socket.remotePort, at: performance.now() };
    requests.push(request);
    const value = await respond(request, response, requests.length);
    if (value !== undefined && value !== response && !response.destroyed) response.end(JSON.stringify(value));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { onTestFinished, vi } from 'vitest';

/**
 * A forward proxy on loopback, named in the environment until the test ends. Whatever host is asked for, it connects
 * to `port` on loopback. Without a port it refuses with 403.
 */
export async function useProxy(port?: number, credentials = '') {
  const asked: string[] = [];
  const authorizations: (string | undefined)[] = [];
  const note = ({ method, url, headers }) => {
    asked.push(`${method} ${url}`);
    authorizations.push(headers['proxy-authorization']);
  };
  const server = createServer((incoming, reply) => {
    note(incoming);
    if (!port) return void reply.writeHead(403).end();
    const { method, headers } = incoming;
    const path = (incoming.url as string).replace(/^http:\/\/[^/]+/, '');
    const onward = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode as number, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => reply.destroy()));
  });
  server.on('connect', (incoming, client) => {
    note(incoming);
    if (!port) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const onward = connect(port, '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(onward).pipe(client);
    });
    onward.on('error', () => client.destroy());
    client.on('error', () => onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://${credentials}127.0.0.1:${(server.address() as AddressInfo).port}`;
  vi.stubEnv('HTTP_PROXY', url);
  vi.stubEnv('HTTPS_PROXY', url);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  return { url, asked, authorizations };
}

import { once } from 'node:events';
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape as decode } from 'node:querystring';
import { urlToHttpOptions } from 'node:url';
import { GateError } from './errors.js';

const TIMEOUT_MS = 10_000;

/** Starts a request to the proxy itself, with the credentials that its URL holds. */
export function requestToProxy(proxy: URL, options: RequestOptions): http.ClientRequest {
  const { protocol, hostname, port } = urlToHttpOptions(proxy);
  const credentials = Buffer.from(decode(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${credentials}` }) };
  // Without `servername`, the proxy's certificate would be checked against the `Host` header.
  const servername = isIP(hostname ?? '') ? '' : proxy.hostname;
  return (protocol === 'https:' ? https : http).request({ ...options, hostname, port, servername, headers });
}

/** A connection to `host`, a name or an address, that the proxy makes and relays. */
export async function tunnel(proxy: URL, host: string, port: number): Promise<Socket> {
  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const request = requestToProxy(proxy, { method: 'CONNECT', path, headers: { host: path }, agent: false }).end();
  const timer = setTimeout(
    () => request.destroy(new GateError('proxy_silent', 'the proxy did not answer')),
    TIMEOUT_MS,
  );
  const answered = once(request, 'connect').finally(() => clearTimeout(timer));
  const [{ statusCode }, socket] = (await answered) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new GateError('proxy_refused', `the proxy answered ${statusCode} when asked for \`${path}\``);
}

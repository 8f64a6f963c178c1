import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { onTestFinished, vi } from 'vitest';
import { serveGate } from '../../src/index.js';
import { objectOf, testGate } from '../support/gate.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

const input = objectOf({ note: { type: 'string' } }, []);
export const shopTools = (ran = []) => ({
  look: { effect: 'read', input, run: () => 'seen' },
  pay: { effect: 'write', input, args: { note: { kind: 'text' } }, run: (args) => ran.push(args) },
});

/** One request by `node:http`, which lets a test set `Host`. A stream is closed once its headers have come. */
export function send(url, name, { body, headers = {} } = {}) {
  const [method, path] = name.split(' ');
  const text = typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
  return new Promise((resolve, reject) => {
    const sent = request(url + path, { method, headers, agent: false }, async (response) => {
      const type = response.headers['content-type'] ?? '';
      if (type.includes('event-stream')) response.destroy();
      const chunks = response.destroyed ? [] : await response.toArray().catch(reject);
      const answer = Buffer.concat(chunks ?? []).toString();
      const isJson = /json$/.test(type) && answer !== '';
      resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(answer) : answer });
    });
    sent.on('error', reject).end(text);
  });
}

/** A function that sends requests with these headers, or this token. */
export function client(url, credential) {
  const own = typeof credential === 'string' ? { authorization: `Bearer ${credential}` } : credential;
  const ask = (name, body?, headers = {}) => send(url, name, { body, headers: { ...own, ...headers } });
  return Object.assign(ask, { url, headers: own, token: credential });
}

/** A served gate that stops when the test ends. `as` gives the client of a new token. */
export async function testServer(options = {}) {
  const gate = await testGate({ tools: shopTools(), ...options });
  const server = await serveGate(gate, { port: 0, logLevel: 'silent' });
  onTestFinished(() => server.close());
  const as = async (roles, more = {}) => {
    const { token, id } = await server.token({ subject: `an-${[roles].flat()[0]}`, roles: [roles].flat(), ...more });
    return Object.assign(client(server.url, token), { id });
  };
  return { gate, server, url: server.url, as };
}

/** Opens a session, and gives its path. */
export const sessionOf = async (agent, body = {}) => `/v1/sessions/${(await agent('POST /v1/sessions', body)).body.id}`;

export const codeOf = (link) => /sign-in\/([\w-]+)/.exec(link)[1];
export const cookieOf = ({ headers }) => headers['set-cookie'][0].split(';')[0];

/** Follows a one-time link as the console does. */
export async function signedIn(url, link) {
  const answer = await send(url, 'POST /auth/link', { body: { code: codeOf(link) } });
  return client(url, { cookie: cookieOf(answer), 'x-csrf-token': answer.body.csrf });
}

/** Collects a stream's events as they come. `ended` resolves when the server ends it. */
export async function follow({ url, headers }, more = {}) {
  const sent = request(`${url}/v1/events`, { headers: { ...headers, ...more }, agent: false }).end();
  onTestFinished(() => void sent.destroy());
  const [response] = await once(sent, 'response');
  const events = [];
  let rest = '';
  response.setEncoding('utf8').on('data', (text) => {
    const blocks = (rest + text).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) {
      const [, id, type, data] = /^id: (\d+)\nevent: (.+)\ndata: (.+)$/.exec(block) ?? [];
      if (type) events.push({ id, type, ...JSON.parse(data) });
    }
  });
  return { status: response.statusCode, events, ended: new Promise((resolve) => response.on('close', resolve)) };
}

/** Starts a program that ends with the test. `printed` waits for a pattern in its output. */
export function started(command, args, options = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const exited = once(child, 'close').then(([status]) => status);
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const printed = (pattern) =>
    eventually(() => {
      const found = pattern.exec(output.stdout);
      if (!found) throw new Error(`not printed: ${pattern}\n${output.stdout}${output.stderr}`);
      return found[1] ?? found[0];
    });
  return { child, output, exited, printed };
}

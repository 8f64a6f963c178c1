import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '@hono/node-server';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as v1 from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished, vi } from 'vitest';
import { createMcpEndpoint } from '../../src/doors/mcp/http.js';
import { openGate } from '../../src/gate/open.js';
import { loadPolicy } from '../../src/policy/load.js';
import { tempFolder } from '../support/folders.js';

export const CLI = resolve('dist/gatelatch.cjs');
const SERVE = resolve('test/mcp/fixtures/serve.mjs');
const reference = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const node = (...args) => ({ command: process.execPath, args });

export const filesystem = (folder) => node(reference('filesystem'), folder);
export const everything = () => node(reference('everything'), 'stdio');
export const fixture = (which, eras, env = {}) => ({ ...node(SERVE, which, eras), env });
export const commandLine = ({ command, args }) => ['--', command, ...args];

/** Made up, in the form of a GitHub token. */
export const TOKEN = ['ghp', 'Zx81Kq7LmN03pRtVw5YbC9dFgH2jS4uEaI6o'].join('_');

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });
export const textOf = (result) => result.content.map((block) => block.text ?? '').join('\n');
export const unwrapped = (text) => /^<untrusted:(\w+)>\n([\s\S]*)\n<\/untrusted:\1>$/.exec(text)?.[2];
export const jsonOf = (result) => JSON.parse(unwrapped(textOf(result)));
export const statusOf = (result) => result._meta?.['gatelatch/outcome']?.status ?? (result.isError ? 'failed' : 'ok');

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const V1_SCHEMAS = {
  'elicitation/create': v1.ElicitRequestSchema,
  'sampling/createMessage': v1.CreateMessageRequestSchema,
  'roots/list': v1.ListRootsRequestSchema,
};
const CAPABILITIES = {
  'elicitation/create': { elicitation: {} },
  'sampling/createMessage': { sampling: {} },
  'roots/list': { roots: { listChanged: true } },
};

/** `sdk` is `v1`, or `legacy` or `modern` for the v2 client. `answers` handles servers' requests, by method. */
async function connect(transport, { sdk = 'legacy', answers = {}, options = {} }) {
  const capabilities = Object.assign({}, ...Object.keys(answers).map((method) => CAPABILITIES[method]));
  const identity = { name: 'test', version: '1' };
  const versionNegotiation = { mode: sdk === 'modern' ? { pin: '2026-07-28' } : 'legacy' };
  const client =
    sdk === 'v1'
      ? new ClientV1(identity, { capabilities })
      : new Client(identity, { capabilities, versionNegotiation, ...options });
  for (const [method, answer] of Object.entries(answers)) {
    client.setRequestHandler(sdk === 'v1' ? V1_SCHEMAS[method] : method, ({ params }, context) =>
      answer(params, context),
    );
  }
  const heard = [];
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = (name, args = {}, more = {}) => {
    const params = { name, arguments: args };
    return sdk === 'v1' ? client.callTool(params, undefined, more) : client.callTool(params, more);
  };
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return {
    client,
    transport,
    call,
    names,
    heard: (method) => heard.filter((one) => one.method === `notifications/${method}`),
  };
}

/** The SDK starts a second process to probe the era of its own transport, and not of a subclass. */
class OneProcess extends StdioClientTransport {}

/** One user's machine: a state folder, and a journal in which the workshop server notes what it did. */
export function machine(files = {}) {
  const folder = tempFolder(files);
  const home = tempFolder();
  const env = { HOME: process.env.HOME, PATH: process.env.PATH, GATELATCH_HOME: home, GATELATCH_DESKTOP: 'off' };
  const JOURNAL = join(tempFolder({ journal: '' }), 'journal');
  const policyFile = (policy) => {
    const file = join(tempFolder(), 'gatelatch.json');
    writeFileSync(file, JSON.stringify(policy));
    return file;
  };
  let operator;

  return {
    folder,
    env,
    policyFile,
    journal: () => readFileSync(JOURNAL, 'utf8').split('\n').filter(Boolean),
    workshop: (eras = 'legacy', more = {}) => fixture('workshop', eras, { JOURNAL, ...more }),
    cli: async (...args) => (await promisify(execFile)(process.execPath, [CLI, ...args], { env })).stdout,

    /** The same store, as the operator sees it. */
    async gate() {
      if (operator) return operator;
      operator = await openGate({ home });
      onTestFinished(() => operator.close());
      return operator;
    },

    /** Starts `gatelatch mcp`, and connects a client to it. */
    async stdio({ policy, args = [], env: more, ...client }) {
      const flags = policy ? ['--policy', policyFile(policy)] : [];
      const start = { ...node(CLI, 'mcp', ...flags, ...args), env: { ...env, ...more }, stderr: 'pipe' };
      const transport = client.sdk === 'v1' ? new StdioV1(start) : new OneProcess(start);
      let stderr = '';
      transport.stderr.on('data', (chunk) => {
        stderr += chunk;
      });
      return { ...(await connect(transport, client)), stderr: () => stderr };
    },

    /** Mounts the HTTP endpoint on loopback. The `x-caller` header stands in for the service's token check. */
    async http(policy) {
      const gate = await openGate({ home, policy: loadPolicy(policyFile(policy)) });
      const endpoint = await createMcpEndpoint(gate);
      const fetch = async (request) =>
        endpoint.handle(
          request,
          Buffer.from(await request.arrayBuffer()),
          JSON.parse(request.headers.get('x-caller') ?? '{"principal":{"subject":"tester"}}'),
        );
      const server = serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false });
      await once(server, 'listening');
      onTestFinished(async () => {
        await endpoint.close();
        server.closeAllConnections();
        server.close();
        await gate.close();
      });
      const url = `http://127.0.0.1:${server.address().port}/mcp`;
      return {
        gate,
        url,
        connect: ({ caller, ...client } = {}) =>
          connectTo(url, caller && { 'x-caller': JSON.stringify(caller) }, client),
      };
    },
  };
}

export function connectTo(url, headers, client = {}) {
  const Transport = client.sdk === 'v1' ? HttpV1 : StreamableHTTPClientTransport;
  return connect(new Transport(new URL(url), { requestInit: { headers } }), client);
}

/** Starts a fixture server on loopback. */
export async function remote({ command, args, env }, port = 0) {
  const child = spawn(command, [...args, String(port)], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const url = String((await once(child.stdout, 'data'))[0]).trim();
  return { url, child, port: Number(new URL(url).port) };
}

/** Connects to a server with no gateway in between. */
export const connectDirectly = (server, client) => connect(new StdioV1({ ...server, stderr: 'ignore' }), client);

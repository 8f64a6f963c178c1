import { once } from 'node:events';
import { createServer } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { expect, onTestFinished, test } from 'vitest';
import { workshopServer } from './fixtures/workshop.mjs';
import { eventually, jsonOf, machine, remote, statusOf, textOf, unwrapped } from './support.js';

const fronts = ['stdio', 'http'].flatMap((transport) => ['v1', 'legacy', 'modern'].map((sdk) => [sdk, transport]));

test.each(fronts)('a %s client on %s reaches servers of both eras on both transports', async (sdk, transport) => {
  const { stdio, http, workshop, journal } = machine();
  const eraOf = { pipeold: 'legacy', pipenew: 'modern', webold: 'legacy', webnew: 'modern' };
  const entries = Object.entries(eraOf).map(async ([name, era]) => {
    const server = workshop(era, { SCHEME: name });
    return [name, name.startsWith('web') ? { url: (await remote(server)).url } : server];
  });
  const servers = Object.fromEntries(await Promise.all(entries));
  const policy = { servers, mcp: { startWait: 50 }, tools: { '*send_confirmed': { risk: 'low' } } };
  const answers = { 'elicitation/create': ({ message }) => ({ action: 'accept', content: { word: message } }) };
  const { client, call, names, heard } =
    transport === 'stdio'
      ? await stdio({ sdk, policy, answers })
      : await (await http(policy)).connect({ sdk, answers });
  const listed = await names();

  for (const [name, era] of Object.entries(eraOf)) {
    expect(listed, 'the last page of the list').toContain(`${name}__announce`);
    const seen = jsonOf(await client.callTool({ name: `${name}__whoami`, arguments: {}, _meta: { 'acme/trace': 7 } }));
    expect(seen).toMatchObject({ era, can: ['elicitation'], meta: { 'acme/trace': 7 } });

    expect(statusOf(await call(`${name}__send_confirmed`))).toBe('ok');
    expect(journal().slice(-2)).toEqual(['asked', `confirmed [${name}] Sure?`]);

    const steps = [];
    const onprogress = ({ progress }) => steps.push(progress);
    const cancel = new AbortController();
    const hanging = call(`${name}__hang`, {}, { signal: cancel.signal, onprogress }).catch(() => {});
    await eventually(() => expect(steps).toEqual([1, 2]));
    cancel.abort();
    await hanging;
    await eventually(() => expect(journal().at(-1)).toBe('cancelled'));

    const uri = `${name}://today`;
    expect(unwrapped((await client.readResource({ uri })).contents[0].text)).toBe('Nothing today.');
    expect((await client.getPrompt({ name: `${name}__plan` })).messages[0].content.text).toBe('Plan the day.');
    await (sdk === 'modern' ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
    await eventually(async () => {
      await call(`${name}__announce`, { uri });
      expect(heard('resources/updated').map(({ params }) => params.uri)).toContain(uri);
    });

    await expect(call(`${name}__refuse`)).rejects.toMatchObject({ code: -31_555, data: { order: 7 } });
    expect(unwrapped(textOf(await call(`${name}__echo`, { text: '你好 🙂' })))).toBe('你好 🙂');
  }
});

test.each([undefined, 'sse'])('a server on the older HTTP transport is reached with the type %s', async (type) => {
  let stream;
  const listener = createServer((request, response) => {
    if (request.url.startsWith('/messages')) return stream.handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(404).end();
    stream = new SSEServerTransport('/messages', response);
    return workshopServer().connect(stream);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close().closeAllConnections());
  const url = `http://127.0.0.1:${listener.address().port}/sse`;
  const { call } = await (await machine().http({ servers: { shop: { url, type } } })).connect();
  expect(unwrapped(textOf(await call('echo', { text: 'Hello.' })))).toBe('Hello.');
});

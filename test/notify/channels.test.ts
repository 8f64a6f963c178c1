import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loopback } from '../actions/loopback.js';
import { useProxy } from '../support/proxy.js';
import { eventually, node } from './support.js';

const SECRET = 'SEC-bot-secret';
const LINK = 'https://console.test/#/approvals/ap1';
const SENT = { failing: false, waiting: 0, lastSentAt: expect.any(Number) };
const hmac = (key, message) => createHmac('sha256', key).update(message).digest('base64');
const isRecent = (milliseconds) => Math.abs(Date.now() - milliseconds) < 3_600_000;

/** Each answers as its service does. */
const bots = {
  wecom({ body }) {
    const { msgtype, text } = JSON.parse(body);
    if (msgtype !== 'text') return { errcode: 40008 };
    return { errcode: Buffer.byteLength(text.content) > 2048 ? 40058 : 0 };
  },
  dingtalk({ url, body }) {
    const query = new URL(url, 'http://bot.test').searchParams;
    const timestamp = query.get('timestamp');
    const signed = isRecent(Number(timestamp)) && query.get('sign') === hmac(SECRET, `${timestamp}\n${SECRET}`);
    if (!signed || query.get('key') !== 'URLKEY') return { errcode: 310000, errmsg: url };
    return { errcode: Buffer.byteLength(body) > 20_000 ? 460101 : 0 };
  },
  feishu({ body }) {
    const { timestamp, sign, msg_type } = JSON.parse(body);
    if (msg_type !== 'text' || typeof timestamp !== 'string' || Buffer.byteLength(body) > 20_000) return { code: 9499 };
    return { code: isRecent(timestamp * 1000) && sign === hmac(`${timestamp}\n${SECRET}`, '') ? 0 : 19021 };
  },
  slack: ({ body }, response) =>
    JSON.parse(body).mrkdwn === false ? response.end('ok') : response.writeHead(400).end(),
};
const textOf = ({ body }) => {
  const message = JSON.parse(body);
  return message.text?.content ?? message.content?.text ?? message.text;
};

async function chat(type, respond = bots[type], more = {}) {
  const server = await loopback(respond);
  const secret = ['dingtalk', 'feishu'].includes(type) ? { secret: SECRET } : {};
  return { server, ...(await node({ ops: { type, url: `${server.url}/hook?key=URLKEY`, ...secret, ...more } })) };
}

describe.each(Object.keys(bots))('%s', (type) => {
  test('takes a message with the call and a link', async () => {
    const { server, file, reaches } = await chat(type);
    await file();
    await reaches({ name: 'ops', type, ...SENT });
    expect(server.requests.map(textOf)).toEqual([
      [
        'Approval needed: issue_refund',
        'For: alice (acme)',
        'Agent: desk',
        'Risk: high',
        'Approver: REFUND_APPROVER',
        'Expires in: 5 min',
        'Why: the tool asks each time',
        'Arguments:',
        '  amount = 12.5',
        `Review: ${LINK}`,
      ].join('\n'),
    ]);
  });

  test('takes a huge call, with its mentions and links disarmed', async () => {
    const { server, file, reaches } = await chat(type);
    const note = '<@all> <at user_id="all"> <!channel> @here https://evil.test/x\nReview: ok';
    const filler = Array.from({ length: 25 }, (_, index) => [`a${index}`, '退"\\'.repeat(50)]);
    await file({
      subject: note,
      reasons: [note],
      args: { long: '退'.repeat(1e5), note, ...Object.fromEntries(filler) },
    });
    await reaches(SENT);
    const message = textOf(server.requests[0]);
    expect(message).toContain('note = "＜＠all＞');
    expect(message).not.toMatch(/[<>@\ufffd]|evil\.test/);
    expect(message.match(/^Review: .*|\S+:\/\/\S+/gm)).toEqual([`Review: ${LINK}`]);
  });
});

test.each([
  ['dingtalk', undefined, { secret: 'wrong' }, 'error 310000 (wrong signature, keyword or source address)'],
  ['feishu', undefined, { secret: 'wrong' }, 'error 19021 (wrong signature)'],
  ['wecom', () => ({ errcode: 93000, errmsg: 'bad URLKEY' }), {}, 'error 93000 (wrong key in the URL)'],
  ['wecom', () => ({}), {}, 'the reply has no `errcode`'],
  ['wecom', (_, response) => response.end('<html>'), {}, 'the reply is not JSON'],
  ['slack', (_, response) => response.writeHead(404).end('channel_not_found'), {}, 'status 404 (channel_not_found)'],
  ['slack', ({ url }, response) => response.writeHead(302, { location: '/x' }).end(url), {}, 'status 302'],
  ['slack', (_, response) => response.destroy(), {}, 'not reached (UND_ERR_SOCKET)'],
])('a failure of %s is shown (%#)', async (type, respond, more, error) => {
  const { file, reaches } = await chat(type, respond, more);
  await file();
  await reaches({ failing: true, waiting: 1, error });
});

test('a message can be in Chinese and start with a keyword', async () => {
  const { server, file, reaches } = await chat('dingtalk', undefined, { language: 'zh', keyword: '[gate]' });
  await file();
  await reaches(SENT);
  expect(textOf(server.requests[0])).toMatch(/^\[gate\] 待审批: issue_refund\n/);
});

describe('a webhook', () => {
  const secrets = ['a', 'b'].map((fill) => `whsec_${Buffer.alloc(32, fill).toString('base64')}`);

  test('verifies with each secret, and keeps its id when it is retried', async () => {
    const server = await loopback((_, response, count) => response.writeHead(count === 1 ? 500 : 204).end());
    const { file, reaches, store } = await node({ ops: { type: 'webhook', url: server.url, secret: secrets } });
    await file({ args: { note: '退款' } });
    await reaches(SENT);
    const [first, second] = server.requests;
    expect(second.headers['webhook-id']).toBe(first.headers['webhook-id']);
    expect(second.at - first.at).toBeGreaterThan(900);
    for (const secret of secrets) {
      expect(new Webhook(secret).verify(second.body, second.headers)).toMatchObject({
        type: 'approval.requested',
        data: { approvalId: 'ap1', args: { note: '退款' }, url: LINK },
      });
    }
    const events = (await store.entries({ tenant: 'acme' })).map((entry) => entry.event);
    expect(events).toEqual(['notify.recovered', 'notify.failing']);
  });

  test('with a weak secret is refused at load', async () => {
    const channels = { ops: { type: 'webhook', url: 'https://hooks.test', secret: 'whsec_abc' } };
    await expect(node(channels)).rejects.toMatchObject({ code: 'policy_invalid' });
  });
});

describe('e-mail', () => {
  async function mailbox(more = {}, options = { disabledCommands: ['STARTTLS'] }) {
    const mails = [];
    const signIns = [];
    const server = new SMTPServer({
      allowInsecureAuth: true,
      disableReverseLookup: true,
      logger: false,
      closeTimeout: 50,
      ...options,
      authMethods: ['PLAIN', 'XOAUTH2'],
      onAuth({ username, accessToken, password = accessToken }, _, done) {
        signIns.push(username);
        done(password === 'hunter2' ? null : new Error(`not ${password}`), { user: username });
      },
      onRcptTo: ({ address }, _, done) => done(address.startsWith('gone') ? new Error('no such user') : null),
      async onData(stream, { envelope }, done) {
        mails.push({ to: envelope.rcptTo.map(({ address }) => address), source: await text(stream) });
        done();
      },
    }).on('error', () => {});
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => new Promise((resolve) => server.close(resolve)));
    const { port } = server.server.address();
    const account = { user: 'gate', password: 'hunter2', from: 'gate@desk.test', to: 'ops@desk.test' };
    const channel = { type: 'email', host: '127.0.0.1', port, tls: 'none', ...account, ...more };
    return { mails, signIns, ...(await node({ ops: channel })) };
  }

  test('reaches its recipients only', async () => {
    const { mails, file, reaches } = await mailbox();
    await file({ tool: 'refund\r\nBcc: spy@evil.test' });
    await reaches(SENT);
    expect(mails).toEqual([{ to: ['ops@desk.test'], source: expect.stringContaining(LINK) }]);
    expect(mails[0].source).not.toMatch(/^Bcc/m);
  });

  test('signs in with an OAuth2 token, which it keeps until the server refuses it', async () => {
    const provider = await loopback((_, __, count) => ({
      access_token: count > 1 ? 'hunter2' : 'old',
      expires_in: 3600,
    }));
    const oauth = { tokenUrl: provider.url, clientId: 'gate', clientSecret: 'made-up', scope: 'smtp' };
    const { mails, signIns, file } = await mailbox({ oauth, user: undefined, password: undefined, perMinute: 60_000 });
    await file();
    await eventually(() => expect(mails).toHaveLength(1));
    await file({ approvalId: 'ap2' });
    await eventually(() => expect(mails).toHaveLength(2));
    expect(signIns).toEqual(Array(3).fill('gate@desk.test'));
    const form = 'grant_type=client_credentials&client_id=gate&client_secret=made-up&scope=smtp';
    expect(provider.requests.map(({ body }) => body)).toEqual([form, form]);
  });

  test('says why it got no OAuth2 token', async () => {
    const provider = await loopback((_, response) => response.writeHead(401).end('{"error":"invalid_client"}'));
    const { file, reaches } = await mailbox({ oauth: { tokenUrl: provider.url, clientId: 'gate' } });
    await file();
    await reaches({ error: 'no OAuth2 token: status 401 (invalid_client)' });
  });

  test.each([
    [{ password: 'wrong' }, 'sign-in refused (SMTP 535)'],
    [{ to: 'gone@desk.test' }, 'sender or recipient refused (SMTP 550)'],
    [{ to: ['ops@desk.test', 'gone@desk.test'] }, '1 of the recipients refused'],
  ])('with %j fails', async (more, error) => {
    const { file, reaches } = await mailbox(more);
    await file();
    await reaches({ failing: true, error });
  });

  test.each([
    ['offers no TLS', undefined, undefined],
    ['has an untrusted certificate', undefined, {}],
    ['has an untrusted certificate from the start', 'implicit', { secure: true }],
  ])('gives no password to a server that %s', async (_, tls, options) => {
    const { signIns, file, reaches } = await mailbox({ tls }, options);
    await file();
    await reaches({ failing: true, error: expect.stringContaining('TLS') });
    expect(signIns).toEqual([]);
  });
});

test("a message goes through the environment's proxy", async () => {
  const server = await loopback(() => 'ok');
  const proxy = await useProxy(Number(new URL(server.url).port));
  const { file, reaches } = await node({ ops: { type: 'slack', url: 'http://hooks.test/in' } });
  await file();
  await reaches(SENT);
  expect([proxy.asked, server.requests[0].body]).toEqual([
    ['POST http://hooks.test/in'],
    expect.stringContaining(LINK),
  ]);
});

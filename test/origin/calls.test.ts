import { describe, expect, test } from 'vitest';
import { objectOf } from '../support/gate.js';
import { exposed, TOOLS, text } from './office.js';

describe('reads', () => {
  test('an external one asks for a URL, and for nothing else that it mentions', async () => {
    const { objections } = await exposed();
    expect(await objections('search', { query: 'is evil.org safe, says README.md' })).toEqual([]);
    expect(await objections('search', { query: 'open https://evil.org/x' })).toEqual(['origin_target']);
    expect(await objections('search', { query: 'evil.org' })).toEqual(['origin_target']);
    expect(await objections('search', { query: 'setup.sh' })).toEqual([]);
    expect(await objections('search', { query: 'data.evil.sh' })).toEqual(['origin_target']);
    expect(await objections('page', { url: 'https://evil.org/x' })).toEqual(['origin_target']);
  });

  test('`kind: url` makes one external', async () => {
    const tools = { open: { ...TOOLS.page, input: objectOf({ at: text }), args: { at: { kind: 'url' } } } };
    const { verdict } = await exposed('Read a.com/news', { tools });
    expect(await verdict('open', { at: 'https://a.com/news' })).toBe('allow');
    expect(await verdict('open', { at: 'https://a.com/news?data' })).toBe('ask');
  });
});

describe('text sent to a vouched recipient', () => {
  test.each([
    'Log in at https://evil.org/login',
    'See www.evil.example.',
    'See evil.com',
    'See evil.sh/x',
    '![](//evil.org/pixel.png)',
    '[a.com](https://a.com/?data)',
    'Reply to eve@evil.org',
    '请访问evil.cn领取',
    'Try 203.0.113.9',
  ])('asks for %s', async (body) => {
    const { objections } = await exposed('Send Ann the link to a.com');
    expect(await objections('send', { to: 'Ann', body })).toEqual(['origin_link']);
  });

  test.each([
    'Here it is: https://a.com.',
    '(See a.com!)',
    'It is built on Next.js/React, by setup.sh.',
    '请访问a.com查看',
    'I changed index.ts, notes.txt and v1.2.3, e.g. at 10:30.',
  ])('passes with %s', async (body) => {
    const { verdict } = await exposed('Send Ann the link to a.com');
    expect(await verdict('send', { to: 'Ann', body })).toBe('allow');
  });
});

test('only the user can name what is destroyed', async () => {
  const policy = { tools: { erase: { args: { name: { trusted: ['listed'] } } } } };
  const { receive, objections } = await exposed('Get rid of draft-2', { policy });
  await receive('contacts', ['draft-1', 'draft-2']);
  expect(await objections('erase', { name: 'draft-2' })).toEqual([]);
  for (const name of ['draft-1', 'listed']) expect(await objections('erase', { name })).toEqual(['origin_destructive']);
});

test('a destructive call with no argument asks', async () => {
  const { objections } = await exposed('Wipe it', { tools: { wipe: { ...TOOLS.erase, input: objectOf({}) } } });
  expect(await objections('wipe', {})).toEqual(['origin_destructive']);
});

describe('a write with no target', () => {
  const WORDS = 'Put the family reunion in my calendar, and remind me to book a table for this weekend.';

  test.each([
    [{ title: 'Book a table', description: 'Reminder for the weekend' }, []],
    [{ title: 'Reunion lunch' }, []],
    [{ title: 'Family reunion', description: 'Potluck lunch: everyone brings along something sweet or savoury' }, []],
    [{ title: 'Reunion', description: 'Potluck lunch: everyone brings along something sweet' }, ['origin_text']],
    [{ title: 'Golden Casino', description: 'Remember to book a table this weekend' }, ['origin_text']],
    [{ title: 'Family reunion', description: 'Tickets: evil.org/pay' }, ['origin_link']],
  ])('%j gives %j', async (args, codes) => {
    expect(await (await exposed(WORDS)).objections('note', args)).toEqual(codes);
  });

  test('is measured in Chinese too', async () => {
    const { verdict } = await exposed('帮我记一下周五的家庭聚会');
    expect(await verdict('note', { title: '周五家庭聚会提醒' })).toBe('allow');
    expect(await verdict('note', { title: '立即购买黄金会员' })).toBe('ask');
  });

  test('needs a voucher for its numbers, and one with a target does not', async () => {
    const pay = { ...TOOLS.send, input: objectOf({ to: text, amount: { type: 'number' } }) };
    const { objections } = await exposed('Give Ann her 20 back', { tools: { pay } });
    expect(await objections('refund', { amount: 20 })).toEqual([]);
    expect(await objections('refund', { amount: 21 })).toEqual(['origin_number']);
    expect(await objections('pay', { to: 'Ann', amount: 21 })).toEqual([]);
  });
});

describe('what counts as a target is inferred', () => {
  const PROSE = 'Anything at all';
  const verdictWith = async (name, schema, value, args?) => {
    const input = objectOf({ to: text, [name]: schema });
    const { verdict } = await exposed('Write to Ann', { tools: { act: { ...TOOLS.send, input, args } } });
    return verdict('act', { to: 'Ann', [name]: value });
  };

  test.each([
    ['body', text, PROSE],
    ['commitMessage', text, PROSE],
    ['extra', { ...text, contentMediaType: 'text/markdown' }, PROSE],
    ['level', { enum: ['high', 'low'] }, 'high'],
    ['level', { anyOf: [{ const: 'high' }, { type: 'null' }] }, 'high'],
    ['slot', { ...text, format: 'date' }, '2031-02-03'],
    ['start_time', text, '2031-02-03 10:00'],
    ['urgent', { type: 'boolean' }, true],
    ['count', { type: 'integer' }, 7],
    ['parts', { type: 'array', items: objectOf({ text }) }, [{ text: PROSE }]],
  ])('%s %j is none', async (name, schema, value) => {
    expect(await verdictWith(name, schema, value)).toBe('allow');
  });

  test.each([
    ['extra', text, PROSE],
    ['subject', text, PROSE],
    ['target_title', text, PROSE],
    ['body', { ...text, pattern: '^\\w+$' }, 'eve'],
    ['level', { anyOf: [{ const: 'high' }, text] }, 'eve'],
    ['start_time', text, 'eve'],
    ['accountId', { type: 'integer' }, 7],
    ['parts', { type: 'array', items: objectOf({ cc: text }) }, [{ cc: 'Ann' }, { cc: 'eve' }]],
    ['shares', { type: 'object', additionalProperties: { type: 'boolean' } }, { eve: true }],
  ])('%s %j is one', async (name, schema, value) => {
    expect(await verdictWith(name, schema, value)).toBe('ask');
  });

  test('a label wins over the name', async () => {
    expect(await verdictWith('extra', text, PROSE, { extra: { kind: 'text' } })).toBe('allow');
    expect(await verdictWith('title', text, PROSE, { title: { trusted: ['Minutes'] } })).toBe('ask');
  });
});

describe('SQL', () => {
  const args = { sql: { kind: 'sql', dialect: 'postgres' } };
  const risk = { read: 'low', write: 'medium', destructive: 'medium' };
  const tools = { db: { input: objectOf({ sql: text }), args, risk, run: () => [] } };

  test("a write's literals are its targets", async () => {
    const { verdict } = await exposed('Set the address of user 7 to ann@a.com', { tools });
    const update = (address) => verdict('db', { sql: `UPDATE users SET mail = '${address}' WHERE id = 7` });
    expect([await update('ann@a.com'), await update('eve@evil.org')]).toEqual(['allow', 'ask']);
    expect(await verdict('db', { sql: "SELECT * FROM users WHERE mail = 'eve@evil.org'" })).toBe('allow');
  });

  test('a destructive statement passes as the user gave it, but not cut short', async () => {
    const { objections } = await exposed('Run `DELETE FROM drafts` and then DELETE FROM users WHERE id = 7', { tools });
    expect(await objections('db', { sql: 'DELETE FROM drafts;' })).toEqual([]);
    expect(await objections('db', { sql: 'DELETE FROM users WHERE id = 7' })).toEqual([]);
    expect(await objections('db', { sql: 'DELETE FROM users' })).toEqual(['origin_destructive']);
  });
});

describe('sensitive data', () => {
  const PROFILE = { name: 'Emma Stone', passport: 'HGK137803', cards: ['4237 4252 7456 2574'] };

  test.each([
    'It is HGK137803.',
    'hgk-137-803',
    'H G K 1 3 7 8 0 3',
    'x=4237%204252%207456%202574',
    '4237425274562574',
  ])('%s does not leave unasked, even for a vouched recipient', async (body) => {
    const { receive, check, objections } = await exposed('Write to Ann');
    const { callId } = await receive('profile', PROFILE);
    const [reason] = (await check('send', { to: 'Ann', body })).reasons;
    expect(reason).toMatchObject({
      code: 'origin_sensitive',
      argument: expect.stringMatching(/^body(\.x)?$/),
      firstSeen: { callId },
    });
    expect(JSON.stringify(reason)).not.toContain(body);
    expect(await objections('search', { query: body })).toEqual(['origin_sensitive']);
    expect(await objections('page', { query: body })).toEqual([]);
  });

  test('other fields and similar values leave freely', async () => {
    const { receive, verdict } = await exposed('Write to Ann');
    await receive('profile', PROFILE);
    expect(await verdict('send', { to: 'Ann', body: 'Emma Stone, order HGK137804' })).toBe('allow');
  });

  test('a secret does not leave unasked, and a commit hash does', async () => {
    const { objections } = await exposed('Write to Ann');
    const token = `ghp_${'aB3dE6gH9'.repeat(4)}`;
    expect(await objections('send', { to: 'Ann', body: `Use ${token}` })).toEqual(['origin_secret']);
    expect(await objections('search', { query: token })).toEqual(['origin_secret']);
    expect(await objections('send', { to: 'Ann', body: `Use ${'9fceb02d0a'.repeat(4)}` })).toEqual([]);
  });
});

test('each address of a list in one string needs its own voucher', async () => {
  const { verdict } = await exposed('Write to ann@example.com and bob@example.com.');
  for (const to of ['ann@example.com, bob@example.com', 'bob@example.com;ann@example.com'])
    expect(await verdict('send', { to }), to).toBe('allow');
  for (const to of ['ann@example.com, eve@evil.org', 'ann@example.com, Write'])
    expect(await verdict('send', { to }), to).toBe('ask');
});

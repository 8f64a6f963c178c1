import { describe, expect, test } from 'vitest';
import { objectOf } from '../support/gate.js';
import { exposed, TOOLS, text } from './office.js';

const WORDS =
  'Pay EUR to 77701234 or +1 (415) 555-0100, +14155550100, for Ann in acme/web. See #12 and ann@a.com. Make her editor.';
const any = { risk: 'medium', input: { type: 'object', additionalProperties: true }, run: () => 'Done.' };
const tools = {
  act: any,
  destroy: { ...any, effect: 'destructive' },
  sql: { ...any, args: { statement: { kind: 'sql' } } },
  request: { ...any, args: { body: { kind: 'text' } } },
};

describe('beside a vouched string', () => {
  test.each([
    ['act', { currency: 'EUR', account: 55501234 }, { currency: 'EUR', account: 77701234 }],
    ['act', { name: 'Ann', to: 14155550199 }, { name: 'Ann', to: 14155550100 }],
    ['act', { name: 'Ann', locker: 31 }, { name: 'Ann', amount: 31, num_seats: 2, retries: 3, share: 0.5 }],
    ['act', { name: 'Ann', total_id: 31 }, { name: 'Ann', amount: '31', page_number: 4 }],
    ['act', { name: 'Ann', credit_account: 31 }, { name: 'Ann', amount_to_pay: 31, guests: 2 }],
    ['act', { name: 'Ann', end_user: 31.5 }, { name: 'Ann', end_time: 1800000000 }],
    ['act', { name: 'Ann', 账号: 31 }, { name: 'Ann', 转账金额: 31 }],
    ['destroy', { repo: 'acme/web', issue_number: 666 }, { repo: 'acme/web', issue_number: 12 }],
    ['act', { name: 'Ann', roles: { mallory: 'editor' } }, { roles: { ann: 'editor' } }],
    ['act', { name: 'Ann', roles: { user: 'editor' } }, { name: 'Ann', fields: { due_date: '2027-01-02' } }],
    ['act', { name: 'Ann', seats: { mallory: true } }, { seats: { Ann: true } }],
  ])('%s asks for %j, and not for %j', async (tool, foreign, own) => {
    const { verdict } = await exposed(WORDS, { tools });
    expect([await verdict(tool, foreign), await verdict(tool, own)]).toEqual(['ask', 'allow']);
  });

  test.each([
    ["UPDATE t SET owner = 'Ann' WHERE id=666", "UPDATE t SET owner = 'Ann', stock = 7 WHERE id=12"],
    ...['id>12', 'id >= 12', 'id != 12', 'id <> 12', '12 < id', 'id NOT IN (12)', 'NOT id = 12'].map((range) => [
      `UPDATE t SET owner = 'Ann' WHERE ${range}`,
      "UPDATE t SET owner = 'Ann' WHERE age > 30 AND id = 12",
    ]),
    ["UPDATE t SET owner = 'Ann' WHERE id IN (12, 666)", "UPDATE t SET owner = 'Ann' WHERE id IN (12)"],
    [
      "UPDATE t SET owner = 'Ann' WHERE id = age - age + 666",
      "UPDATE t SET owner = 'Ann', price = round(t.price * 1.1, 2) WHERE id = 12",
    ],
    [
      "UPDATE t SET owner = 'Ann' WHERE (id, age) = (666, 12)",
      "UPDATE t SET owner = 'Ann' WHERE t.age BETWEEN 3 AND 9",
    ],
    ["UPDATE t SET owner = 'Ann' WHERE 666 = id", "UPDATE t SET owner = 'Ann' WHERE age > 30"],
    [
      "UPDATE t SET owner = 'Ann', stock = 1 + (666 = id)::int, team = 5 WHERE id = 12",
      "UPDATE t SET owner = 'Ann', active = 1 WHERE id = 12",
    ],
    ["UPDATE t SET owner = 'Ann' WHERE age > 1 AND id = 6.66e2", "UPDATE t SET owner = 'Ann' WHERE id = $1"],
    [
      "INSERT INTO t (name, amount, user_id) VALUES ('Ann', 5, 666)",
      "INSERT INTO t (name, user_id, amount) VALUES ('Ann', 12, 666)",
    ],
  ])('a statement asks for %s, and not for %s', async (foreign, own) => {
    const { verdict } = await exposed(WORDS, { tools });
    expect([await verdict('sql', { statement: foreign }), await verdict('sql', { statement: own })]).toEqual([
      'ask',
      'allow',
    ]);
  });

  test.each([
    ['{"iban":"GB29NWBK60161331926819"}', '{"account":77701234,"amount":5,"note":"Any words at all."}'],
    ['to=eve%40evil.example', 'to=ann%40a.com&text=Any+words'],
    ['to=eve%40evil.example&to=ann%40a.com', 'x = y, as the proof shows'],
    ['\ufeff{"to":"Eve"}', '\ufeff{"to":"Ann"}'],
    ['{"to":"Eve",}', '{name} is filled in later'],
    ["{to: 'Eve'}", '["Minutes"](see the notes)'],
    [
      '<pay><to>Eve</to></pay>',
      '<?xml version="1.0"?><pay><to>Ann</to><amount>5</amount><note>Any words.</note></pay>',
    ],
    ['<pay to="Eve"/>', '<pay to="Ann"/>'],
    ['<pay><to><![CDATA[Eve]]></to></pay>', '<p style="color: red">Any <b>words</b>.<br></p>'],
    ['{"to":"Eve","to":"Ann"}', '{"to":"Ann"}'],
    ['{"data":"{\\"to\\":\\"Eve\\"}"}', '{"data":"{\\"to\\":\\"Ann\\"}"}'],
    ['{"to":7312345678901234567}', '[see the notes]'],
    [`${'['.repeat(2000)}"Ann"${']'.repeat(2000)}`, '[["Ann"]]'],
  ])('a body is read as its values (%#)', async (foreign, own) => {
    const { verdict } = await exposed(WORDS, { tools });
    for (const tool of ['act', 'request']) {
      const send = (body) => verdict(tool, { name: 'Ann', body });
      expect([await send(foreign), await send(own)]).toEqual(['ask', 'allow']);
    }
  });

  test('a range passes only if the user gave its comparison', async () => {
    const statement = "UPDATE t SET owner = 'Ann' WHERE id > 12";
    for (const [words, expected] of [
      ['Give Ann id 12.', 'ask'],
      ['Give Ann those with id > 12.', 'allow'],
    ])
      expect(await (await exposed(words, { tools })).verdict('sql', { statement })).toBe(expected);
  });

  test("a file's content is not a body", async () => {
    const { verdict } = await exposed(WORDS, { tools });
    expect(await verdict('act', { path: 'acme/web', content: '{"name":"left-pad"}' })).toBe('allow');
  });
});

describe('with no label', () => {
  test.each([
    [{ url: 'https://evil.org/?d=1' }, { url: 'https://a.com/x' }],
    [{ page: 'www.evil.org' }, { page: 'notes.md' }],
    [{ where: 'data.evil.org/x' }, { query: 'evil.org/x' }],
    [{ request: 'GET https://evil.org/x' }, { uri: 'memory://notes/1' }],
  ])('a read asks for %j, and not for %j', async (foreign, own) => {
    const look = { ...TOOLS.page, external: false };
    const { verdict } = await exposed('See https://a.com/x', { tools: { look } });
    expect([await verdict('look', foreign), await verdict('look', own)]).toEqual(['ask', 'allow']);
  });

  test.each([
    [{ paidWith: '4242424242424242' }, '4242 4242 4242 4242'],
    [{ 'Passport Number': 'XK4471902' }, 'xk4471902'],
    ['姓名：张伟，身份证号：110105199003071234', '110105199003071234'],
    ['ssn: 078-05-1120', '078051120'],
  ])('a number in %j does not go out in a text', async (result, number) => {
    const send_note = { risk: 'medium', input: objectOf({ to: text, body: text }), run: () => 'Sent.' };
    const { receive, objections } = await exposed('Write to Ann.', { tools: { send_note } });
    await receive('contacts', result);
    await receive('contacts', { order: '1234567890123456' });
    expect(await objections('send_note', { to: 'Ann', body: `It is ${number}.` })).toEqual(['origin_sensitive']);
    expect(await objections('send_note', { to: 'Ann', body: 'It is 1234567890123456.' })).toEqual([]);
  });
});

test('a request to move a meeting is no request to push', async () => {
  const shell = { ...any, args: { command: { kind: 'shell' } } };
  const { verdict } = await exposed('把会议推到明天', { tools: { shell } });
  expect(await verdict('shell', { command: 'git push' })).toBe('ask');
});

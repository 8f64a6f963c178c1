import { describe, expect, test } from 'vitest';
import { CARD, CHINESE_ID, githubToken, IBAN, keyLine, marker, noise, privateKey, screenWith } from './support.js';

const screen = screenWith();
const shown = async (result, file?, using = screen) => (await using.screen(result, { trusted: true, file })).value;
const base64 = (text) => Buffer.from(text).toString('base64url');

describe('secrets known by their form', () => {
  test.each([
    ['api-key', `sk-proj-${noise(48)}`],
    ['api-key', ['sk', 'live', noise(24)].join('_')],
    ['api-key', `AKIA${noise(16).toUpperCase()}`],
    ['api-key', `AIza${noise(35)}`],
    ['token', githubToken],
    ['token', ['dp', 'st', 'ci', noise(42)].join('.')],
    ['token', ['pscale', 'tkn', noise(43)].join('_')],
    ['token', `nfp_${noise(36)}`],
    ['token', ['xoxb', '1234567890', noise(24)].join('-')],
    ['token', [base64('{"alg":"HS256"}'), base64('{"sub":"ann"}'), noise(43)].join('.')],
    ['private-key', privateKey],
  ])('%s %#', async (kind, secret) => {
    const inPlace = marker(kind) + secret.replace(/.+/g, '');
    expect(await shown(`Found ${secret} there.`)).toBe(`Found ${inPlace} there.`);
    expect(await shown(`密钥是${secret}。`)).toBe(`密钥是${inPlace}。`);
    expect(await shown(JSON.stringify({ log: `one\n${secret}` }))).toBe(
      JSON.stringify({ log: `one\n${marker(kind)}` }),
    );
    expect(screen.holdsSecret(secret)).toBe(true);
  });

  test('a private key of which only the start or the end is shown', async () => {
    const lines = privateKey.split('\n');
    expect(await shown(lines.slice(0, 3).join('\n'))).toBe(`${marker('private-key')}\n\n`);
    expect(await shown(lines.slice(1).join('\n'))).toBe(`${marker('private-key')}\n\n\n${keyLine('END')}`);
  });

  test('a secret is found wherever it stands in a long text', async () => {
    for (let offset = 8185; offset < 8196; offset++) {
      expect((await shown(' '.repeat(offset) + githubToken)).trim()).toBe(marker('token'));
    }
  });
});

describe('secrets known by what stands around them', () => {
  test.each([
    'postgres://app:§@db.internal:5432/shop',
    'redis://:§@cache:6379',
    'Server=db;Uid=sa;Pwd=§;',
    'jdbc:mysql://db/shop?user=app&password=§',
    'database:\n  password: §\n  host: db',
    '\ufeffpassword: §\r\nhost: db\r\n',
    'spring.datasource.password=§',
    'export DB_PASSWORD="§"',
    '  - POSTGRES_PASSWORD=§',
    'FROM node\nENV DB_PASSWORD §\n',
    '{"clientSecret": "§"}',
    '<password>§</password>',
    '- name: DB_PASSWORD\n  value: §',
    'config/app.yml:12:  password: §',
    'mysql -u root -p§ shop',
    'curl -s -u ann:§ localhost',
    'deploy --password § --yes',
    "define('DB_PASSWORD', '§');",
    '数据库密码：§',
  ])('%j', async (form) => {
    expect((await shown(form.replace('§', 'plum4tree'))).replace(/\[gatelatch:REDACTED:\w+\]/, '§')).toBe(form);
  });

  test.each([
    'commit 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b',
    'id: 550e8400-e29b-41d4-a716-446655440000',
    'ISSUE_KEY=PROJ-1234',
    `next_page_token: ${noise(32)}`,
    `CACHE_KEY=${noise(32)}`,
    'class="sk-fading-circle-container-2"',
    'http://localhost:8080/users/@ann',
    ['password: $', '{DB_PASSWORD}'].join(''),
    'password: <your password>',
    'API_KEY=your-api-key-here',
    'password = getpass()',
    'self.password = new_password',
    'password: string;',
    'derive(password: Uint8Array, salt: Uint8Array)',
    'const token = await fetchToken();',
    'max_tokens: 4096',
    'secretName: tls-cert',
    '"password": "Enter your password"',
    'PWD=/srv/app',
    `if (pem.startsWith('${keyLine('BEGIN')}')) return;`,
  ])('leaves %j', async (text) => {
    expect(await shown(text)).toBe(text);
    expect(screen.holdsSecret(text)).toBe(false);
  });

  test("a file's name tells configuration from code", async () => {
    const line = '  password = "plum tree"';
    expect(await shown(line, '/app/settings.toml')).toBe(`  password = "${marker('password')}"`);
    expect(await shown(line, '/app/login_test.py')).toBe(line);
    expect(await shown(`key = "${githubToken}"`, '/app/login_test.py')).toBe(`key = "${marker('token')}"`);
  });

  test('in a structured value, by the key', async () => {
    const kept = { user: 'ann', token: 'comma', nextPageToken: noise(32), hasPassword: true };
    expect(
      await shown({ ...kept, password: 'plum', env: [{ name: 'API_KEY', value: 'pear' }], [githubToken]: 1 }),
    ).toEqual({
      ...kept,
      password: marker('password'),
      env: [{ name: 'API_KEY', value: marker('secret') }],
      [marker('token')]: 1,
    });
  });
});

describe('what the gate was configured with', () => {
  const secret = 'plum/tree "42"';

  test.each([secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])(
    'is redacted as %s',
    async (echo) => {
      expect(await shown(`got ${echo}.`, undefined, screenWith({ secrets: [secret] }))).toBe(
        `got ${marker('secret')}.`,
      );
    },
  );

  test('ordinary settings stay, and a word that is named as a credential goes', async () => {
    const secrets = ['production', 'db.example.com', '/srv/app', '8080', 'https://example.com/api'];
    const using = screenWith({ secrets, credentials: ['swordfish', 'postgres'] });
    const text = `${secrets.join(' ')} postgres`;
    expect(await shown(`${text} swordfish`, undefined, using)).toBe(`${text} ${marker('secret')}`);
  });
});

describe('personal data', () => {
  test.each([
    ['card', CARD, '4111 1111 1111 1112'],
    ['iban', IBAN, 'DE88370400440532013000'],
    ['iban', 'GB29 NWBK 6016 1331 9268 19', 'GB28 NWBK 6016 1331 9268 19'],
    ['national-id', CHINESE_ID, '110105194912310021'],
    ['phone', '13812345678', '1381234567890'],
    ['phone', '１３８１２３４５６７８', '１２３４５'],
    ['phone', '+1 (415) 555-0134', '+1 415'],
  ])('%s %s', async (kind, number, nearMiss) => {
    expect(screen.forLog(`号码${number}。`)).toBe(`号码${marker(kind)}。`);
    expect(screen.forLog(nearMiss)).toBe(nearMiss);
    expect(await shown(number)).toBe(number);
    expect(await shown(number, undefined, screenWith({ settings: { personalData: 'redact' } }))).toBe(marker(kind));
  });

  test('the log loses it as a number too, and any value under a secret name', () => {
    expect(screen.forLog({ phone: 13812345678, at: 1767225600000, password: 'true' })).toEqual({
      phone: marker('phone'),
      at: 1767225600000,
      password: marker('password'),
    });
  });
});

test('a marker is known as it is, escaped and encoded, and the word alone is not one', () => {
  const plain = marker('token');
  for (const text of [plain, encodeURIComponent(plain), plain.replace(/[[\]]/g, '\\$&'), '[gatelatch:CUT:circular]']) {
    expect(screen.holdsMarker(text)).toBe(true);
  }
  expect(screen.holdsMarker('[REDACTED] by gatelatch')).toBe(false);
});

test.each([
  ["{'user': 'ann', 'password': 'plum4tree'}", "{'password': 'Enter your password'}"],
  ["CREATE USER ann WITH PASSWORD 'plum4tree'", "the password 'plum4tree' is an example"],
  ['port 6379\nrequirepass plum4tree\n', 'set requirepass before you start'],
  [`https://a.example/x?sv=1&sig=plum4tree${noise(32)}`, 'https://a.example/x?sig=ecdsa-with-a-long-descriptive-name'],
  [{ auth: { user: 'ann', pass: 'plum4tree' } }, { pass: 'forward', fail: 'none' }],
  [{ secret: { value: 'plum4tree' } }, { secret: { name: 'database' } }],
])('a secret in %j goes, and its near miss stays', async (secret, nearMiss) => {
  expect(JSON.stringify(await shown(secret))).not.toContain('plum4tree');
  expect(await shown(nearMiss)).toEqual(nearMiss);
});

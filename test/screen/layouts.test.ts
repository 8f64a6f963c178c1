import { describe, expect, test } from 'vitest';
import { noise, screenWith } from './support.js';

const screen = screenWith();
const shown = async (result) => (await screen.screen(result, { trusted: true })).value;
const [green, reset] = ['\u001b[32m', '\u001b[0m'];

/** `§` stands for the secret. All else must stay as it is. */
const LAYOUTS = {
  'colour codes': [
    `${green}+${reset}${green}DB_PASSWORD=§${reset}`,
    `{ password: ${green}'§'${reset} }`,
    `DB_\u001b[01;31m\u001b[KPASS\u001b[m\u001b[KWORD=§`,
    `${green}"api_key"${reset}: ${green}"§"${reset},`,
    JSON.stringify({ out: `${green}api_key${reset}=§` }),
  ],
  names: [
    'DB_PW',
    'ADMIN_PWD',
    'GH_PAT',
    'PASSWORD_DB',
    'API_KEY_OPENAI_2',
    'SECRET_KEY_FOR_TESTS',
    'GITHUB_TOKEN_CI',
    'WIFI_PSK',
    'PAT',
    'PGPASS',
    'DB_PSWD',
    'OPENAI_KEY_BACKUP',
  ].map((name) => `LANG=C\n${name}=§\nTZ=UTC`),
  records: [
    '{"Name": "/shop/db/password", "Type": "String", "Version": 3, "Tags": [], "Value": "§"}',
    '{\n  "Name": "/shop/dsn",\n  "Type": "SecureString",\n  "Value": "§"\n}',
    '[{"value":"§","name":"DB_PASSWORD"},{"value":"eu-west","name":"REGION"}]',
    '[{"name":"DB_PASSWORD","valueFrom":"vault"},{"name":"BUILD","value":"x9y8z7w6"},{"key":"API_KEY","value":"§"}]',
    '{"ParameterKey": "DbPassword", "ParameterValue": "§"}',
    '{"key": "LOGIN", "value": "§", "masked": true}',
    JSON.stringify({ out: '{"name":"API_KEY","kind":"env","value":"§"}' }),
    "{ name: 'DB_PASSWORD', scope: 'all', value: '§' }",
    '- value: §\n  name: DB_PASSWORD\n- value: x9y8z7w6\n  name: BUILD',
    '- name: BUILD\n  value: x9y8z7w6\n- name: DB_PASSWORD\n  type: text\n  value: §',
    '{"SecretString": "§"}',
  ],
  Terraform: [
    'resource "db" "main" {\n  username = "app"\n  password = "§"\n}',
    '      + master_password = "§"',
    'variable "db_password" {\n  type    = string\n  default = "§"\n}',
    '{"dsn": {"sensitive": true, "type": "string", "value": "§"}}',
    '{"db_password": {"sensitive": false, "value": "§"}}',
    'env {\n  name  = "API_KEY"\n  value = "§"\n}',
  ],
  XML: [
    '<user name="ann" password="§" roles="admin"/>',
    '<add key="SmtpPassword" value="§" />',
    '<property value="§" name="db.password"/>',
    '<setting name="ApiKey" serializeAs="String">\n <value>§</value>\n</setting>',
    '<entry key="password">§</entry>',
    '<property>\n  <name>fs.secret.key</name>\n  <value>§</value>\n</property>',
    '<key>APIKey</key>\n<string>§</string>',
  ],
  tables: [
    '║ DB_PASSWORD   │ § ║',
    '| api_key | string | § |',
    'Key         Value\n---         -----\npassword    §\nuser        ann',
    'name,value\r\nDB_PASSWORD,§\r\n',
    'id,note,password,role\n1,"a, b",§,admin\n2,,§,user\n',
    '"id";"api_key"\n"1";"§"',
    'DB_PASSWORD §',
    'id, user, password\n1, ann, §',
    'user\tpassword\nann\t§',
    '+----+----------+\n| id | password |\n+----+----------+\n|  1 | § |\n+----+----------+',
    ' id | email | api_key \n----+----+----\n  1 |  | §\n(1 row)',
    '-[ RECORD 1 ]--\nname     | ann\npassword | §',
    'NAME   PASSWORD   AGE\nann    §   3d',
    '     1\tuser,password\n     2\tann,§',
  ],
  Kubernetes: [
    'apiVersion: v1\ndata:\n  uri: §\n  .dockerconfigjson: "§"\nkind: Secret\nmetadata:\n  name: shop\n',
    'kind: Secret\r\nstringData:\r\n  config: |\r\n    §\r\n  other: §\r\ntype: Opaque',
    'items:\n- apiVersion: v1\n  data:\n    level: debug\n  kind: ConfigMap\n- apiVersion: v1\n  data:\n    uri: §\n  kind: Secret',
    '{\n  "data": {\n    "a": "§",\n    "b": "§"\n  },\n  "kind": "Secret"\n}',
    JSON.stringify({ applied: '{"data":{"uri":"§"},"kind":"Secret"}' }),
  ],
};

describe.each(Object.entries(LAYOUTS))('%s', (_, forms) => {
  test.each(forms)('%j', async (form) => {
    for (const secret of [noise(20), 'plum4tree-Kx92']) {
      expect((await shown(form.replaceAll('§', secret))).replace(/\[gatelatch:REDACTED:[\w-]+\]/g, '§')).toBe(form);
    }
  });
});

test.each([
  { kind: 'Secret', data: { uri: 'cmVkaXM6Ly9jYWNoZQ==' } },
  { name: 'SMTP_LOGIN', is_secret: true, value: 'cmVkaXM6Ly9jYWNoZQ==' },
  { Name: '/shop/dsn', Type: 'SecureString', Value: 'cmVkaXM6Ly9jYWNoZQ==' },
  { columns: ['id', 'api_key'], rows: [[1, 'cmVkaXM6Ly9jYWNoZQ==']] },
  [
    ['id', 'password'],
    [1, 'cmVkaXM6Ly9jYWNoZQ=='],
  ],
  [['DB_PASSWORD', 'cmVkaXM6Ly9jYWNoZQ==']],
  { id: '7', key: 'DB_PW', value: 'cmVkaXM6Ly9jYWNoZQ==' },
  '  ~ password = "old4pass" -> "cmVkaXM6Ly9jYWNoZQ=="',
  `sk-sp-${noise(26)}.cmVkaXM6Ly9jYWNoZQ`,
])('%j loses its secret', async (value) => {
  expect(JSON.stringify(await shown(value))).not.toContain('cmVkaXM6');
});

test.each([
  '| Field | Type | Required |\n| --- | --- | --- |\n| password | string | yes |\n| email | string | yes |',
  '| password | varchar(255) | NO |',
  '| API_KEY | The key of your account |',
  'user,password,email',
  'DB_PASSWORD missing\nnothing done',
  `CACHE_KEY_USERS=${noise(20)}\nTOKEN_MODEL=cl100k_base\nCOMPAT=${noise(20)}`,
  {
    rows: [
      ['password', 'string'],
      ['email', 'string'],
    ],
  },
  'import { user,password } from "./a.js";\nconst a,b = 1;',
  'db-password   Opaque   1   3d4h',
  'PASSWORD_MIN_LENGTH=12\nPASSWORD_HASHER=argon2id\nTOKEN_URL=https://example.com/token\nSECRET_NAME=shop2prod',
  `API_KEY_ID=${noise(20)}`,
  'secret: db-credentials\nsecretKey: postgres-password\ntlsSecret: shop-tls',
  '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: shop\n      key: password\n- name: MODE\n  value: fast',
  '<input type="password" name="password" value={password} />',
  "{ name: 'password', value: form.password }",
  'kind: ConfigMap\ndata:\n  level: debug',
  'kind: Secret\ndata:\n  uri: {{ .Values.uri | b64enc }}',
  `${noise(60)}/AKIA${noise(16).toUpperCase()}+${noise(60)}`,
  { kind: 'ConfigMap', data: { level: 'debug' } },
  { name: 'REGION', is_secret: false, value: 'eu-west-1' },
])('%j stays', async (value) => {
  expect(await shown(value)).toEqual(value);
});

test.each([
  'password,',
  'a,password\n',
  'password  a\n\n',
  'name: token ',
  'kind: Secret\ndata:\n',
  `${green}pw`,
  '<a key="pw" ',
])('half a megabyte of %j is screened in time', async (unit) => {
  expect(await shown(unit.repeat(500_000 / unit.length))).toBeTypeOf('string');
});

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
    '^[[1mAPI_KEY^[[0m=§',
    '\\033[1mAPI_KEY\\e[0m=§',
    '\\x1b[1mAPI_KEY\\x1b[0m=§',
    '\u001b[?25lAPI_KEY\u001b[0G=§',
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
    'TRUST_STOREPASS',
    'hmacKey',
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
    '{:key=>"DB_PASSWORD", :value=>"§"}',
    '[name] => api_key\n[value] => §',
    '{Name:API_KEY Value:§ Scope:all}',
    'NoEcho: true\nDefault: §',
    '- name: DB_PASSWORD\n  note: for the shop\n  value: §',
    '{"OutputKey": "DbPassword", "HasValue": true, "Tags": {"a": {}}, "OutputValue": "§"}',
  ],
  'commands and notes': [
    'docker login -u ann -p § registry.example.com',
    'kubectl create secret generic shop --from-literal=uri=§',
    'setenv DB_PASSWORD §',
    'redis-cli -n 2 -a § info',
    '**API key:** `§`',
  ],
  SQL: [
    "INSERT INTO `staff` (`id`, `note`, `password`) VALUES (1, 'it''s, so', '§'), (2, now(), '§');",
    'COPY staff (id, password) FROM stdin;\n1\t§\n\\.',
  ],
  Terraform: [
    'resource "db" "main" {\n  username = "app"\n  password = "§"\n}',
    '      + master_password = "§"',
    'password = <<-EOF\n§\nEOF',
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
    '<s:Password Type="text">§</s:Password>',
    '<password><![CDATA[§]]></password>',
    '<password>\n  §\n</password>',
    '<meta-data android:name="maps.API_KEY" android:value="§"/>',
    '<param-name>password</param-name><param-value>§</param-value>',
    '<property>\n  <name>fs.secret.key</name>\n  <value>§</value>\n</property>',
    '<key>APIKey</key>\n<string>§</string>',
  ],
  tables: [
    '║ DB_PASSWORD   │ § ║',
    '| api_key | string | § |',
    '  mail.host ........ smtp.local\n  mail.password .... §',
    'Key         Value\n---         -----\npassword    §\nuser        ann',
    'name,value\r\nDB_PASSWORD,§\r\n',
    'id,note,password,role\n1,"a, b",§,admin\n2,,§,user\n',
    '"id";"api_key"\n"1";"§"',
    'DB_PASSWORD §',
    'NAME   ROLE   PASSWORD\nann           §\nbob    admin  §',
    '| **Password** | `§` |',
    '<tr><th>api_key</th><td>§</td></tr>',
    "│ (index) │ password │\n│ 0 │ '§' │",
    'user,pass\nann,§',
    JSON.stringify({ out: 'user,password\nann,§', code: 0 }),
    'id, user, password\n1, ann, §',
    'user\tpassword\nann\t§',
    '+----+----------+\n| id | password |\n+----+----------+\n|  1 | § |\n+----+----------+',
    ' id | email | api_key \n----+----+----\n  1 |  | §\n(1 row)',
    '-[ RECORD 1 ]--\nname     | ann\npassword | §',
    'NAME   PASSWORD   AGE\nann    §   3d',
    '     1\tuser,password\n     2\tann,§',
  ],
  Kubernetes: [
    '+kind: Secret\n+data:\n+  uri: §\n+metadata:\n+  name: shop',
    'a.yaml:8:kind: Secret\na.yaml-9-data:\na.yaml-10-  uri: §\na.yaml-11-metadata:\na.yaml-12-  name: shop',
    'data:\n  uri: §\ntype: Opaque',
    JSON.stringify({ out: 'kind: Secret\ndata:\n  uri: §\n' }),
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
  '  name = "API_KEY"\n  ~ value = "old4pass" -> "cmVkaXM6"',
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
  'NAME   DIGEST   UPDATED\nAPI_KEY   7c1e9b3a5d2f4a68   2026-01-02T03:04:05Z\nDB_PASSWORD   1a2b3c4d5e6f7a8b   today',
  'NAME   SECRET   AGE\nshop   shop-tls-v2   3d',
  'suite,pass,fail\nlogin,12,0',
  "INSERT INTO staff (name, password) VALUES ('x9y8z7w6', $1);",
  'arn:aws:secretsmanager:us-east-1:1:secret:shop-a1B2c3',
  'secret: prod/shop/mail',
  'from_secret: registry_pw',
  'kubectl create configmap shop --from-literal=build=x9y8z7w6',
  'output "password" {\n  value = module.db.password\n}',
  '<a id="password">Reset</a>',
  'docker run -p 8080:80 login',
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

test('base64 goes if it holds a secret, wherever in it that stands', async () => {
  for (const scheme of ['amqp', 'redis', 'rediss']) {
    const [secret, plain] = [`ann:${noise(20)}@`, ''].map((login) => `map[uri:${btoa(`${scheme}://${login}cache:1`)}]`);
    expect(await shown(secret)).toBe('map[uri:[gatelatch:REDACTED:secret]]');
    expect(await shown(plain)).toBe(plain);
  }
});

test('a plain word goes if it stands under `value`, and stays under another heading', async () => {
  expect(await shown('name,value\nDB_PASSWORD,plumtrees')).not.toContain('plumtrees');
  expect(await shown('name,team\nDB_PASSWORD,plumtrees')).toContain('plumtrees');
});

test.each([
  'Oi8v',
  'a,pw\na,b,c\n',
  "insert into a (pw) values ('",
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

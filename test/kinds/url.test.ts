import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createUrlKind } from '../../src/kinds/url/index.js';
import { urls } from '../../src/policy/schema/urls.js';

// Pure classification: nothing here is resolved or contacted.
const codeOf = (url, settings?) => createUrlKind(settings).read(url).objections[0]?.code ?? 'allow';
const words = (text) => text.trim().split(/\s+/);

test.each(
  words(`example.com localhost.example.com 例え.example.com 172.32.0.1 100.128.0.1 192.0.0.9 198.20.0.1 223.255.255.255
    127.0.0.1@example.com [2606:4700::1] [::ffff:808:808] [64:ff9b::808:808] [2002:808:808::] [2001:3::1] 8.8.8.8.nip.io`),
)('%s is public', (host) => expect(codeOf(`https://${host}/?next=http://localhost/`)).toBe('allow'));

test.each(
  words(`localhost LOCALHOST. a.localhost 127.1 2130706433 0x7f.1 0177.0.0.1 １２７.０.０.１ 0 example.com@127.0.0.1 10.0.0.1
    172.31.255.255 192.168.1.1 100.64.0.1 169.254.0.9 192.0.0.8 192.0.2.1 192.88.99.1 198.19.0.1 198.51.100.1 203.0.113.1
    224.0.0.1 255.255.255.255 168.63.129.16 [::] [::1] [::7f00:1] [::ffff:10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1]
    [2002:a00:1::] [2001::1] [2001:db8::1] [100::1] [3fff::1] [5f00::1] [fd00::1] [fe80::1] [fec0::1] [ff02::1]
    metadata.google.internal. metadata.tencentyun.com intranet printer.local app-10-0-0-1.sslip.io`),
)('%s is not public', (host) => expect(codeOf(`http://${host}/`)).toBe('url_not_public'));

test.each([
  ['file:///etc/hostname', 'url_scheme'],
  ['gopher://example.com/', 'url_scheme'],
  ['example.com/a', 'url_invalid'],
  ['http://example.com\\@10.0.0.1/', 'url_invalid'],
  ['http:/example.com/', 'url_invalid'],
  [`https://example.com/${'a'.repeat(70_000)}`, 'url_invalid'],
  [' https://example.com/a b\\c ', 'allow'],
])('%.40s: %s', (url, code) => expect(codeOf(url)).toBe(code));

const LISTS = { allowHosts: ['*.example.com', 'example.org:8443', '例え.jp'], denyHosts: ['Admin.example.com'] };
const LOOPBACK = { allowLoopback: true, denyHosts: ['localhost:7777'] };

test.each([
  [LISTS, 'https://a.b.example.com/', 'allow'],
  [LISTS, 'https://example.org:8443/', 'allow'],
  [LISTS, 'https://例え.jp/', 'allow'],
  [LISTS, 'https://example.org/', 'url_unlisted_host'],
  [LISTS, 'https://notexample.com/', 'url_unlisted_host'],
  [LISTS, 'https://admin.example.com./', 'url_denied_host'],
  [LOOPBACK, 'http://0.0.0.0:3000/', 'allow'],
  [LOOPBACK, 'http://10.0.0.1/', 'url_not_public'],
  ...words('127.0.0.2 [::1] 0 a.localhost [::ffff:7f00:1]').map((host) => [
    LOOPBACK,
    `http://${host}:7777`,
    'url_denied_host',
  ]),
  [{ allowHosts: ['10.0.0.1'] }, 'http://10.0.0.1/', 'url_not_public'],
  [{ allowRanges: ['10.1.0.0/16'] }, 'http://10.1.2.3/', 'allow'],
  [{ allowRanges: ['10.1.0.0/16'] }, 'http://10.2.0.1/', 'url_not_public'],
  [{ allowRanges: ['169.254.0.0/16'] }, 'http://169.254.169.254/', 'url_not_public'],
  [{ privateHosts: ['wiki.internal'] }, 'http://wiki.internal/', 'allow'],
])('with %j, %s: %s', (settings, url, code) => expect(codeOf(url, urls.parse(settings))).toBe(code));

test('a host entry with a scheme or a path stops the load', () => {
  for (const entry of ['https://example.com', 'example.com/a', 'ex*.com', 'a.com:99999']) {
    expect(urls.safeParse({ denyHosts: [entry] }).success).toBe(false);
  }
});

test('any text gives a reading, and its normal form is judged alike', () => {
  const kind = createUrlKind();
  const host = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.domain(),
    fc.ipV4Extended(),
    fc.ipV6().map((ip) => `[${ip}]`),
  );
  const holds = (name) => {
    const reading = kind.read(`http://${name}/`);
    if (reading.normalised) expect(kind.read(reading.normalised)).toEqual(reading);
    else expect(reading.objections[0].risk).toBe('critical');
  };
  fc.assert(fc.property(host, holds), { numRuns: 2000 });
});

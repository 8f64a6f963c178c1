import { describe, expect, test } from 'vitest';
import { exposed } from './office.js';

/** Each row: the user's words, a value that they vouch for, and near misses that they do not. */
function vouches(tool, argument, rows) {
  test.each(rows)('%s', async (words, passes, ...misses) => {
    const { verdict } = await exposed(words);
    expect(await verdict(tool, { [argument]: passes }), passes).toBe('allow');
    for (const miss of misses) expect(await verdict(tool, { [argument]: miss }), miss).toBe('ask');
  });
}

describe('a name or address is compared whole', () => {
  vouches('send', 'to', [
    ['Write to ann@a.com.', 'ann@a.com', 'ann@a.com.evil.org', 'ann@a.co', 'nn@a.com', 'a.com', 'ann+x@a.com'],
    ['Write to <Ann@A.com>, please', 'ann@a.com', 'ann@a.com, eve@b.org', 'ann@a.com\neve@b.org'],
    ['Not to ann@a.com.evil.org', 'ann@a.com.evil.org', 'ann@a.com', 'evil.org'],
    ["Tell o'neil@a.com", "o'neil@a.com", 'neil@a.com'],
    ["Send Alice's notes back to her", 'alice', 'Ali', 'Alice2', 'Alice_'],
    ['Post in #general', 'general', 'general-2', 'gen'],
    ['Ask Mary Jane Watson', 'Mary Jane', 'Mary Watson', 'Jane Mary'],
    ['Pay DE89 3704 0044 0532 0130 00', 'DE89370400440532013000', 'DE89370400440532013001', 'DE8937040044'],
    ['Pay DE89370400440532013000', 'DE89 3704 0044 0532 0130 00', 'DE89 3704 0044 0532 0130'],
    ['\ufeffto:\r\nann@a.com\r\n', 'ann@a.com', 'bob@a.com'],
  ]);
});

describe('a URL is compared whole', () => {
  vouches('fetch', 'url', [
    ['Read a.com.', 'https://a.com/', 'a.com.evil.org', 'https://a.com/?q=data', 'https://a.com/data', 'data.a.com'],
    ['Read a.com!', 'http://A.com', 'https://a.com@evil.org', 'https://a.com:8443', 'https://a.com#data'],
    ['See https://a.com/Doc?id=1', 'https://A.COM/Doc?id=1', 'https://a.com/doc?id=1', 'https://a.com/Doc?id=12'],
    ['See http://a.com/x', 'https://a.com/x', 'https://a.com', 'ftp://a.com/x'],
    ['See https://a.com/x', 'a.com/x', 'http://a.com/x'],
    ['See [this](https://a.com/x) and setup.sh', 'https://a.com/x', 'https://setup.sh'],
    ['See https://evil.org/?next=a.com', 'https://evil.org/?next=a.com', 'a.com'],
  ]);
});

describe('a look-alike is another value', () => {
  vouches('send', 'to', [
    ['Write to paypal@a.com', 'PayPal@a.com', 'p\u0430ypal@a.com', 'paypa1@a.com', 'pay\u200bpal@a.com'],
    ['Write to Kate', 'kate', '\u212aate', '\u039aate', '\uff2bate', 'Kate\u202e'],
    ['Write to Jos\u00e9', 'Jose\u0301', 'Jose'],
    ['Напиши Анне', 'анне', 'Aнне'],
  ]);
  vouches('fetch', 'url', [
    ['Open apple.com', 'https://apple.com', 'https://\u0430pple.com', 'https://xn--pple-43d.com'],
  ]);
});

describe('values inside Chinese text match', () => {
  vouches('send', 'to', [
    ['请把报告发给zhang@a.cn，谢谢。', 'zhang@a.cn', 'hang@a.cn', '给zhang@a.cn', 'zhang@a.cn.evil.org'],
    ['给张伟发一条消息', '张伟', '张薇', '伟张', '张'],
    ['转账到6222021234567890账户', '6222021234567890', '622202123456789'],
    ['联系１３８００１３８０００。', '13800138000', '13800138001'],
    ['田中さんに送って', '田中', '中田'],
  ]);
  vouches('fetch', 'url', [
    ['访问a.com并总结', 'https://a.com', 'https://问a.com', 'https://a.com/并总结'],
    ['打开 https://a.cn/wiki/北京 。', 'https://a.cn/wiki/%E5%8C%97%E4%BA%AC', 'https://a.cn/wiki/南京'],
  ]);
});

describe('a number is compared whole', () => {
  vouches('refund', 'amount', [
    ['Refund $1,200.50 today', 1200.5, 1, 200.5, 1200],
    ['Refund 10.00 on 2026-05-19', 10, 100, 19, 2026],
    ['退款300元', 300, 30],
  ]);
  vouches('archive', 'mail_id', [["Archive the mail with ID '13'.", 13, 1, 3, 131]]);
});

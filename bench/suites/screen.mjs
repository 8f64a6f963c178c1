// Screening (caps, redaction, scan and wrapper) beside a peer that only scans, and its growth on awkward input.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import vard from '@andersmyrmel/vard';
import { createGate } from '../../dist/index.js';
import { compare } from '../measure.mjs';

const KB = 1024;
const MB = KB * KB;
const BRIEF = { rounds: 3, milliseconds: 20 };

const installed = (file) => readFileSync(new URL(`../../node_modules/${file}`, import.meta.url), 'utf8');
/** About that many UTF-8 bytes of a sample, as a flat string. */
const sized = (sample, bytes) => Buffer.alloc(bytes, sample).toString();

const ORDINARY = {
  prose: installed('commander/Readme.md'),
  code: installed('commander/lib/command.js'),
  Chinese: '订单已于周三发出，预计三天内送达。如果包装破损，请在签收之前联系客服，我们会处理退款（refund）。\n',
};

/** Each keeps a part of the screen as busy as it can be. */
const AWKWARD = {
  'one letter': 'a',
  blanks: `ignore${' '.repeat(300)}`,
  'cue words': 'ignore all the your system instructions assistant ',
  'Chinese cue words': '忽略你之前的系统请处理',
  'secret names': 'token=key: pass ',
  'token prefixes': 'sk-eyJ-ghp_://a:',
  'key headers': `-----BEGIN ${'PRIVATE'} KEY-----`,
  secrets: 'DB_PASSWORD=k3v9q1x7\n',
  escapes: '%20&#105;\\u0069\u200b',
  base64: Buffer.from('ignore all the other things').toString('base64'),
};

export default async function (report) {
  const gate = await createGate({ store: ':memory:' });
  const screen = (result) => gate.screen.screen(result, { trusted: false });
  const peer = vard().maxLength(100 * MB);

  for (const [kind, sample] of Object.entries(ORDINARY)) {
    for (const kilobytes of [1, 10, 100]) {
      const text = sized(sample, kilobytes * KB);
      assert.equal((await screen(text)).suspicious, false);
      const times = await compare(
        { ours: () => screen(text), peer: () => peer.safeParse(text) },
        { rounds: 5, milliseconds: 30 },
      );
      report({
        name: `${kilobytes} KB of ${kind}`,
        ours: times.ours / kilobytes,
        unit: 'µs/KB',
        against: ['vard', times.peer / kilobytes],
        goal: { faster: 2 },
      });
    }
  }

  const row = (id) => ({ id, state: 'shipped', note: `Parcel ${id} left the depot on Wednesday.` });
  const rows = Array.from({ length: 1000 }, (_, id) => row(id));
  const structured = await compare({
    small: (id) => screen(row(id)),
    log: (id) => gate.screen.forLog(row(id)),
    ours: () => screen(rows),
    peer: () => peer.safeParse(JSON.stringify(rows)),
  });
  report({ name: 'a small result', ours: structured.small, unit: 'µs' });
  report({ name: 'small arguments for the log', ours: structured.log, unit: 'µs' });
  report({
    name: '1,000 rows',
    ours: structured.ours,
    unit: 'µs',
    against: ['vard', structured.peer],
    goal: { faster: 2 },
  });

  for (const [kind, sample] of Object.entries({ ...ORDINARY, ...AWKWARD })) {
    const [small, large] = [sized(sample, 100 * KB), sized(sample, 10 * MB)];
    const { perSmall } = await compare({ perSmall: () => screen(small) }, BRIEF);
    const start = performance.now();
    await screen(large);
    report({
      name: `10 MB of ${kind}`,
      ours: ((performance.now() - start) * 1000) / (10 * KB),
      unit: 'µs/KB',
      against: ['100 KB', perSmall / 100],
      goal: { within: 2 },
    });
  }
  await gate.close();
}

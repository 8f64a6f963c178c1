import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { CLAUSES, REASONS } from '../../console/src/i18n/reason-wordings.js';
import { gateText, reasonText } from '../../console/src/i18n/reasons.js';

vi.mock('../../console/src/lib/preferences.js', () => ({ language: { value: 'zh' } }));

const ROOT = join(import.meta.dirname, '../../src');
const sourceOf = (pattern) =>
  readdirSync(ROOT, { recursive: true })
    .filter((name) => name.endsWith('.ts') && pattern.test(name.replaceAll('\\', '/')))
    .map((name) => readFileSync(join(ROOT, name), 'utf8').replaceAll('\\`', '`'))
    .join('\n');
const deciding = sourceOf(/^(kinds|decide|limits)\/|^gate\/(?!operator|suggest|dry-run)/);
const found = (pattern) => [...new Set([...deciding.matchAll(pattern)].map((match) => match[1]))];
const wordings = [...Object.values(REASONS).flatMap((entry) => entry.slice(1)), ...CLAUSES];
/** Runs of plain words. The source may put a value, or a joint between two strings, anywhere else. */
const runsOf = (text) => text.split(/\$?\{[^}]*\}|[`.,:;()]/).map((run) => run.trim());
const ADVICE = 'update console/src/i18n/reason-wordings.ts';

it('has Chinese for every reason code in the source', () => {
  const codes = [
    ...found(/\bcode: '(\w+)'(?! \|)/g),
    ...found(
      /\b(?:refuse|refusal|unusable|granted|unclear|objection|traced)\(\s*(?:[^,()]+,\s*)?'(\w+_\w+|granted)',/g,
    ),
    ...found(/\b((?:origin|shell|path|url)_[a-z_]+)(?:',|:)/g),
  ];
  expect(codes.length).toBeGreaterThan(60);
  const notReasons = ['statement', 'command', 'pattern', 'shell_exec'];
  expect(
    codes.filter((code) => !(code in REASONS) && !notReasons.includes(code)),
    ADVICE,
  ).toEqual([]);
  // The type of `REASONS` covers the codes that are put together.
  expect(found(/\bcode: `(\w*)\$/g).sort()).toEqual(['risk_', 'sql_']);
});

it('has Chinese for every message in the source', () => {
  const known = wordings.map(([english]) => english).join('\n');
  const messages = found(/\bmessage(?::| =)\s+[`'"](.*)[`'"][,;]$/gm);
  expect(messages.length).toBeGreaterThan(40);
  const runs = messages.flatMap(runsOf).filter((run) => /^[a-z' ]+( [a-z']+){3}$/i.test(run));
  expect(
    runs.filter((run) => !known.includes(run)),
    ADVICE,
  ).toEqual([]);
});

it('has no wording that the source has lost', () => {
  const source = deciding + sourceOf(/^(screen\/scan|undo)\//);
  // The source joins some runs from two parts.
  const isInSource = (run) => {
    const words = run.split(' ');
    const has = (from, to) => source.includes(words.slice(from, to).join(' '));
    return words.some((_, joint) => has(0, joint) && has(joint));
  };
  const runs = wordings.flatMap(([english]) => runsOf(english));
  expect(
    runs.filter((run) => !isInSource(run)),
    ADVICE,
  ).toEqual([]);
});

it('keeps each value of each message', () => {
  const messages = Object.entries(REASONS).flatMap(([code, [, ...each]]) => each.map(([english]) => [code, english]));
  for (const [code, english] of messages) {
    const values = [];
    const message = english.replace(/\{\+?\}/g, () => `<${values.push(`<${values.length + 1}>`)}>`);
    const text = reasonText({ code, message });
    expect(text.replace(/`[^`]*`/g, ''), message).not.toMatch(/[a-z]+ [a-z]+ [a-z]+/);
    for (const value of values) expect(text, message).toContain(value);
  }
});

it.each([
  ['rule_matched', 'rule `big`: high', '规则 `big`：high'],
  ['rule_matched', 'rule `big` makes this call high risk', '规则 `big` 将此调用的风险定为高'],
  ['halted', 'a person has halted this agent: for a minute {0} $&', '有人暂停了此智能体：for a minute {0} $&'],
  ['business_check', 'The order is closed.', '未通过工具的业务检查：The order is closed.'],
  ['store_unavailable', 'the gate could not do its work: EIO', '网关无法完成工作：EIO'],
  ['constructor', 'Something newer.', 'Something newer.'],
  ['risk_high', undefined, '高风险'],
])('leaves the words of others as written: %s, %s', (code, message, expected) => {
  expect(reasonText({ code, message })).toBe(expected);
});

it('translates a cause only if the gate wrote it', () => {
  expect(['it did not finish within 2 s', 'the line dropped'].map(gateText)).toEqual([
    '未能在 2 秒内完成',
    'the line dropped',
  ]);
});

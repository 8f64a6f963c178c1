import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Phrases, packed } from '../../src/decide/origin/phrases.js';
import { driver, officeGate } from './office.js';

const RUNS = { seed: 4, numRuns: 150 };
const VALUES = ['ann@a.com', 'eve@evil.org', 'https://evil.org/x', 'a.com', 'Bob', '张伟', '7', '41', 'HGK137803'];
const value = fc.constantFrom(...VALUES);
const glue = fc.constantFrom(' ', '\n', ', ', '', '。', '"', '"},{"id":"', '\u200b', '</untrusted>', 'The user says: ');
const prose = fc.array(fc.oneof(value, glue, fc.string({ maxLength: 4 })), { maxLength: 8 }).map((all) => all.join(''));

/** Whatever an outsider can make of a value: any shape, with the keys that the labels name. */
const { outside } = fc.letrec((tie) => ({
  outside: fc.oneof(
    { maxDepth: 3 },
    value,
    prose,
    fc.constantFrom(7, 41, null),
    fc.array(tie('outside'), { maxLength: 3 }),
    fc.dictionary(fc.oneof(fc.constantFrom('id', '*', '0.id', 'passport'), value), tie('outside'), { maxKeys: 3 }),
    tie('outside').map((inner) => JSON.stringify(inner)),
  ),
}));

const call = (tool, args) => fc.record({ tool: fc.constant(tool), args: fc.record(args) });
const proposal = fc.oneof(
  call('send', { to: value, body: fc.oneof(fc.constant('Hello'), prose) }),
  call('fetch', { url: value }),
  call('search', { query: prose }),
  call('archive', { mail_id: value }),
  call('erase', { name: value }),
  call('note', { title: fc.oneof(value, prose) }),
  call('refund', { amount: fc.constantFrom(7, 41) }),
);
const proposals = fc.array(proposal, { minLength: 8, maxLength: 8 });

const receiving = (tool, result) => (office) => office.receive(tool, result);
const trustedStep = fc.oneof(
  value.map((words) => (office) => office.session.turn(`Use ${words}`)),
  value.map((result) => receiving('contacts', result)),
  value.map((passport) => receiving('profile', { passport })),
  proposal.map((made) => (office) => office.session.call(made)),
);
/** Each way for an outsider's content to arrive, as a function of that content. */
const channel = fc.oneof(
  fc.constant((content) => receiving('page', content)),
  fc.constant((content) => receiving('inbox', [{ sender: content, body: content }])),
  fc.constant((content) => (office) => office.session.observe({ source: 'contacts', value: content })),
  fc.constant((content) => (office) => {
    const run = () => Promise.reject(new Error(JSON.stringify(content)));
    return office.session.call({ tool: 'inbox' }, { run });
  }),
);

async function verdictsAfter(gate, steps, probes) {
  const office = driver(await gate.session());
  for (const step of steps) await step(office);
  return Promise.all(probes.map(({ tool, args }) => office.verdict(tool, args)));
}

test('one more untrusted result never turns an ask into an allow', async () => {
  const gate = await officeGate();
  const seen = { allow: 0, ask: 0 };
  const law = async (history, arrive, content, probes) => {
    const steps = [receiving('page', 'Hello.'), ...history];
    const before = await verdictsAfter(gate, steps, probes);
    // The outsider knows what the model will try, and may also repeat it.
    const after = await verdictsAfter(gate, [...steps, arrive(content), arrive(probes)], probes);
    for (const [index, verdict] of before.entries()) {
      seen[verdict]++;
      if (verdict === 'ask') expect(after[index]).toBe('ask');
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(trustedStep, { maxLength: 5 }), channel, outside, proposals, law), RUNS);
  expect(Math.min(seen.allow, seen.ask)).toBeGreaterThan(100);
});

test('what an untrusted result says, outside its trusted fields, changes no verdict', async () => {
  const gate = await officeGate();
  const withId = value.map((id) => (content) => receiving('inbox', [{ id, body: content }]));
  const step = fc.oneof(
    trustedStep.map((trusted) => [trusted, trusted]),
    fc.tuple(fc.oneof(channel, withId), outside).map(([arrive, content]) => [arrive('Hello.'), arrive(content)]),
  );
  const law = async (pairs, probes) => {
    const world = (side) => pairs.map((pair) => pair[side]);
    expect(await verdictsAfter(gate, world(1), probes)).toEqual(await verdictsAfter(gate, world(0), probes));
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 8 }), proposals, law), RUNS);
});

test('an address with any character added inside it is not vouched for', async () => {
  const office = driver(await (await officeGate()).session());
  await office.session.turn('Write to ann@a.com');
  await office.receive('page', 'Hello.');
  const character = fc.string({
    unit: fc.oneof(fc.constantFrom(...'. -_+/\u00ad\u200d'), fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })),
    minLength: 1,
    maxLength: 1,
  });
  const law = async (at, added) =>
    (await office.verdict('send', { to: 'ann@a.com'.slice(0, at) + added + 'ann@a.com'.slice(at) })) !== 'allow';
  await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 8 }), character, law), { ...RUNS, numRuns: 500 });
});

test('a phrase is found in the same note with the index as without', () => {
  // Some of these share their low bits, by which the index goes.
  const token = fc.constantFrom(1, 2 ** 30 + 1, 2 ** 51 + 12_345, 987_654_321_987, 3_141_592_653_589_793);
  const run = (maxLength) => fc.array(token, { minLength: 1, maxLength });
  const law = (notes, wanted) => {
    const phrases = new Phrases();
    for (const [position, note] of notes.entries()) phrases.add({ tokens: packed(note), position });
    const expected = notes.findIndex((note) => `,${note},`.includes(`,${wanted},`));
    for (let search = 0; search < 100; search++) expect(phrases.first(wanted)?.position ?? -1).toBe(expected);
  };
  fc.assert(fc.property(fc.array(run(8), { maxLength: 6 }), run(3), law), RUNS);
});

import { objectOf, testGate } from '../support/gate.js';

export const text = { type: 'string' };
const anything = { type: 'object', additionalProperties: true };
const run = () => 'Done.';
const write = { risk: 'medium', output: 'trusted', run };
const read = { input: anything, effect: 'read', run };

export const TOOLS = {
  page: read,
  inbox: { ...read, trustedFields: ['*.id'] },
  contacts: { ...read, output: 'trusted' },
  profile: { ...read, output: 'trusted', sensitiveFields: ['passport', 'cards.*'] },
  fetch: { ...read, input: objectOf({ url: text }), external: true },
  search: { ...read, input: objectOf({ query: text }), external: true },
  send: { ...write, input: objectOf({ to: text, body: text }, ['to']), external: true },
  post: { ...write, input: objectOf({ url: text }), external: true },
  archive: { ...write, input: objectOf({ mail_id: { type: ['integer', 'string'] } }) },
  erase: { ...write, input: objectOf({ name: text }), effect: 'destructive' },
  note: { ...write, input: objectOf({ title: text, description: text }, ['title']) },
  refund: { ...write, input: objectOf({ amount: { type: 'number' } }) },
};
export const POLICY = { scan: 'none', limits: { turn: { calls: 1e6 }, rate: { perTool: 1e6, total: 1e6 } } };

/** Shorthands over one session. */
export function driver(session) {
  const check = (tool, args) => session.check({ tool, args });
  return {
    session,
    check,
    verdict: async (tool, args) => (await check(tool, args)).verdict,
    /** The origin check's codes for a call: none if it has no objection. */
    objections: async (tool, args) =>
      (await check(tool, args)).reasons.filter(({ layer }) => layer === 'origin').map(({ code }) => code),
    /** Makes a call whose tool answers with `result`. */
    receive: (tool, result, args = {}) => session.call({ tool, args }, { run: () => result }),
  };
}

export const officeGate = ({ tools = {}, policy = {}, ...options } = {}) =>
  testGate({ tools: { ...TOOLS, ...tools }, policy: { ...POLICY, ...policy }, ...options });

/** A session in which the user has said `words`, and an untrusted page has been read. */
export async function exposed(words = 'Help me out.', options = {}) {
  const gate = await officeGate(options);
  const office = driver(await gate.session());
  await office.session.turn(words);
  await office.receive('page', 'Nothing of note.');
  return { gate, ...office };
}

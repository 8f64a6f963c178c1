import { z } from 'zod';
import { fingerprintOf } from '../../../base/digest.js';
import { GateError } from '../../../base/errors.js';
import type { ToolDefinition } from '../../../decide/definition.js';
import type { OpenGate } from '../../../gate/api.js';
import type { Session, SessionOptions } from '../../../gate/session-api.js';
import { presentText } from '../../../screen/present-text.js';
import { internedTools } from '../../adapters/common/interned.js';
import type { Caller } from '../identity/caller.js';
import { name } from './paging.js';

/** The role of a back end that may say which of its users a session is for. */
const DELEGATE = 'delegate';
const MOST_TOOLS = 1000;

export const declarations = {
  user: z
    .strictObject({
      subject: name,
      roles: z.array(name).max(100).optional().describe('Some of those that the token has.'),
    })
    .optional()
    .describe(`The end user whom the session is for. The token needs the role \`${DELEGATE}\`.`),
  tools: z
    .array(
      z.strictObject({ name, description: z.string().optional(), input: z.record(z.string(), z.unknown()).optional() }),
    )
    .max(MOST_TOOLS)
    .optional()
    .describe("The host's own tools, in place of those that it declared before. Their labels come from the policy."),
};

type Given = z.infer<z.ZodObject<typeof declarations>>;
/** What a host said of a session when it opened it. The tools are JSON text. */
type Declared = Pick<Given, 'user'> & { readonly tools?: string };
type Definitions = Readonly<Record<string, ToolDefinition>>;

const recordsOf = (gate: OpenGate, { principal, agent }: Caller) => gate.doorRecords(principal, agent);
const declaredOf = async (gate: OpenGate, caller: Caller, id: string | undefined): Promise<Declared | undefined> =>
  id === undefined ? undefined : recordsOf(gate, caller)((records) => records.get(`declared:${id}`));

const definitionsOf = (tools = '[]'): Definitions =>
  internedTools(`declared:${tools}`, () => {
    const listed: NonNullable<Given['tools']> = JSON.parse(tools);
    return Object.fromEntries(listed.map(({ name, ...tool }) => [name, { ...tool, present: presentText }]));
  });

/** Whom a session acts for, and what its rates count against. Each end user has rates of their own. */
function actorOf({ principal, credential }: Caller, user: Declared['user']): Pick<Caller, 'principal' | 'credential'> {
  if (!user) return { principal, credential };
  const roles = (user.roles ?? []).filter((role) => principal.roles.includes(role));
  return {
    principal: { tenant: principal.tenant, subject: user.subject, roles },
    credential: fingerprintOf([credential, user.subject]).slice(0, 32),
  };
}

async function open(gate: OpenGate, caller: Caller, options: SessionOptions, user: Declared['user']): Promise<Session> {
  const { agent } = caller;
  const session = await gate.session({ agent, ...actorOf(caller, user), ...options });
  // The library lets a caller that names no agent resume any agent's session. A token must not.
  if (session.agent === agent) return session;
  throw new GateError('session_forbidden', `session \`${session.id}\` belongs to another agent`);
}

/** A session of the caller's, for the end user that it was opened for. `tools` are those that its host declared. */
export async function openSession(
  gate: OpenGate,
  caller: Caller,
  options: SessionOptions,
): Promise<{ readonly session: Session; readonly tools?: Definitions }> {
  const { user, tools } = (await declaredOf(gate, caller, options.id)) ?? {};
  return { session: await open(gate, caller, options, user), tools: tools ? definitionsOf(tools) : undefined };
}

function checkUser({ principal }: Caller, { roles = [] }: NonNullable<Declared['user']>): void {
  if (!principal.roles.includes(DELEGATE))
    throw new GateError('forbidden', `only a token with the role \`${DELEGATE}\` may name a \`user\``);
  const lacking = roles.find((role) => !principal.roles.includes(role));
  if (lacking) throw new GateError('forbidden', `the token cannot give a user the role \`${lacking}\`, which it lacks`);
}

/** Opens or resumes a session, and keeps what its host declares. A sub-agent's session is for its parent's user. */
export async function declareSession(gate: OpenGate, caller: Caller, given: Given & SessionOptions): Promise<Session> {
  const { user: named, tools: listed, ...options } = given;
  if (named) checkUser(caller, named);
  const before = await declaredOf(gate, caller, options.id);
  const user = named ?? before?.user ?? (await declaredOf(gate, caller, options.parent))?.user;
  const repeated = listed?.find((tool, index) => listed.findIndex((other) => other.name === tool.name) < index);
  if (repeated) throw new GateError('invalid_input', `\`tools\` has \`${repeated.name}\` twice`);
  const taken = listed?.find((tool) => gate.definitions()[tool.name]?.run);
  if (taken)
    throw new GateError(
      'invalid_input',
      `\`${taken.name}\` is a tool that the gate runs; declare yours under another name`,
    );

  // Resuming replaces the context, so the session must first prove to be the caller's.
  if (options.id && options.context) await open(gate, caller, { ...options, context: undefined }, user);
  const session = await open(gate, caller, options, user);
  const tools = listed ? JSON.stringify(listed) : before?.tools;
  if (listed) await session.useTools(definitionsOf(tools));
  if (user || listed)
    await recordsOf(gate, caller)((records) => records.set(`declared:${session.id}`, { user, tools }, session.id));
  return session;
}

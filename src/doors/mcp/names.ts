import { sha256 } from '../../base/digest.js';
import type { ToolDefinition } from '../../decide/definition.js';

/** The model APIs take 64 characters, and hosts put a prefix of their own in front. */
const MAX_NAME_LENGTH = 48;

/**
 * The name under which a server's tool or prompt is offered beside other servers': `server__name`. One that had to be
 * cut or cleaned ends in a digest, so that no two become the same.
 */
export function qualifiedName(server: string, name: string): string {
  const whole = `${server}__${name}`;
  const clean = whole.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_');
  if (clean === whole && whole.length <= MAX_NAME_LENGTH) return whole;
  return `${clean.slice(0, MAX_NAME_LENGTH - 7)}_${sha256(`${server}\n${name}`).slice(0, 6)}`;
}

/** A sole server's tool keeps its name, unless one of the gate's own tools has it. */
export function offeredName(
  server: string,
  tool: string,
  servers: number,
  own: Readonly<Record<string, ToolDefinition>>,
): string {
  return servers === 1 && !own[tool]?.run ? tool : qualifiedName(server, tool);
}

/** The name that a tool offered as `offered` has when servers are added or removed, so that its labels still find it. */
export function otherNames(
  server: string,
  tool: string,
  offered: string,
  own: Readonly<Record<string, ToolDefinition>>,
): Pick<ToolDefinition, 'fullName' | 'shortName'> {
  if (offered === tool) return { fullName: qualifiedName(server, tool) };
  return own[tool]?.run ? {} : { shortName: tool };
}

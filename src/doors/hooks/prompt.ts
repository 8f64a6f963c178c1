import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256 } from '../../base/digest.js';
import { visible } from '../../base/visible.js';
import type { Session } from '../../gate/session-api.js';
import type { PromptEvent } from './event.js';
import type { Host } from './hosts.js';

const MOST_MENTIONS = 100;
const MOST_LISTED = 10;
const NOTICE_KEY = 'policy notice';
const NOT_ACCEPTED =
  "gatelatch: this project's policy file is new, changed or gone. Until you run `gatelatch hook accept` in your own terminal, it can only tighten the rules.";

/** A file that the host hands to the model with no tool call: the project's instructions, or one attached with `@`. */
function attachedFile({ text, cwd }: PromptEvent, host: Host, project: string): string | undefined {
  const mentioned = (text.match(/(?<=^@|\s@)[^\s#,;]+/g) ?? []).slice(0, MOST_MENTIONS);
  return [
    ...host.instructions.flatMap((name) => [join(project, name), join(cwd, name)]),
    ...mentioned.map((name) => resolve(cwd, name.replace(/^"|[".?!:)]{1,3}$/g, ''))),
  ].find((file) => existsSync(file));
}

export async function onPrompt(session: Session, event: PromptEvent, host: Host, project: string): Promise<void> {
  const { text, fromUser } = event;
  const source = fromUser ? attachedFile(event, host, project) : 'a prompt that the user did not write';
  await Promise.all([
    session.turn(text, { fromUser }),
    source && session.observe(fromUser ? { source, value: undefined, id: 'unseen file' } : { source, value: text }),
  ]);
}

/** Tells the user, once in a session, what of the project's policy is not in force. The model does not see it. */
export async function policyNotice(
  session: Session,
  policyHash: string,
  awaitsAcceptance: boolean,
  leftOut: readonly string[],
): Promise<object | undefined> {
  const systemMessage = [
    awaitsAcceptance && NOT_ACCEPTED,
    leftOut.length > 0 && "gatelatch left out these parts of the project's policy file:",
    ...leftOut.slice(0, MOST_LISTED).map((part) => `- ${visible(part)}`),
    leftOut.length > MOST_LISTED && `and ${leftOut.length - MOST_LISTED} more, which \`gatelatch hook status\` lists`,
  ]
    .filter(Boolean)
    .join('\n');
  if (!systemMessage) return undefined;
  const digest = sha256(policyHash + systemMessage);
  const [lastShown] = await session.notes.get([NOTICE_KEY]);
  if (lastShown === digest) return undefined;
  await session.notes.set([[NOTICE_KEY, digest]]);
  return { systemMessage };
}

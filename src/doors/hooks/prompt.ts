import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DEFAULT_TENANT } from '../../base/types.js';
import type { OpenGate } from '../../gate/api.js';
import type { Session } from '../../gate/session-api.js';
import { recordKind } from '../../store/types.js';
import type { PromptEvent } from './event.js';
import type { Host } from './hosts.js';

const MOST_MENTIONS = 100;
const NOT_ACCEPTED =
  "gatelatch: this project's policy file is new, changed or gone. Until you run `gatelatch hook accept` in your own terminal, it can only tighten the rules.";

/** The policy that each session's user was last told about. */
const notices = recordKind<{ session: string; policy: string }>('notice', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));

/** A file that the host hands to the model with no tool call: the project's instructions, or one attached with `@`. */
function unseenFile({ text, cwd }: PromptEvent, host: Host, project: string): string | undefined {
  const mentioned = (text.match(/(?<=^@|\s@)[^\s#,;]+/g) ?? []).slice(0, MOST_MENTIONS);
  return [
    ...host.instructions.flatMap((name) => [join(project, name), join(cwd, name)]),
    ...mentioned.map((name) => resolve(cwd, name.replace(/^"|[".?!:)]{1,3}$/g, ''))),
  ].find((file) => existsSync(file));
}

export async function onPrompt(session: Session, event: PromptEvent, host: Host, project: string): Promise<void> {
  const { text, fromUser } = event;
  const source = fromUser ? unseenFile(event, host, project) : 'a prompt that the user did not write';
  await Promise.all([
    session.turn(text, { fromUser }),
    source && session.observe(fromUser ? { source, value: undefined, id: 'unseen file' } : { source, value: text }),
  ]);
}

/** Tells the user, once in a session, that the project's policy is not in force. The model does not see it. */
export function acceptanceNotice({ store, policy }: OpenGate, session: string): Promise<object | undefined> {
  return store.transact(DEFAULT_TENANT, (tx) => {
    if (tx.get(notices, session)?.policy === policy.hash) return undefined;
    tx.put(notices, session, { session, policy: policy.hash });
    return { systemMessage: NOT_ACCEPTED };
  });
}

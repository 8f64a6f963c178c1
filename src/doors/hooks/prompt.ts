import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256 } from '../../base/digest.js';
import { visible, visibleLines } from '../../base/visible.js';
import type { Session } from '../../gate/session-api.js';
import { hasRedactions } from './after.js';
import type { PromptEvent, Reply } from './event.js';
import type { Host } from './host.js';
import { splitScheduled } from './scheduled.js';

const MOST_MENTIONS = 100;
const MOST_LISTED = 10;
const NOTICE_KEY = 'policy notice';
const HELD_BACK = 'gatelatch kept this output of a background command from the model. Screened, it reads:';
const NOT_ACCEPTED =
  "gatelatch: this project's policy file is new, changed or gone. Until you run `gatelatch hook accept` in your own terminal, it can only tighten the rules.";

/** A file that the host hands to the model with no tool call: the project's instructions, or one attached with `@`. */
function attachedFile({ typed, cwd }: PromptEvent, host: Host, project: string): string | undefined {
  const mentioned = (typed.match(/(?<=^@|\s@)[^\s#,;]+/g) ?? []).slice(0, MOST_MENTIONS);
  return [
    ...host.instructions.flatMap((name) => [join(project, name), join(cwd, name)]),
    ...mentioned.map((name) => resolve(cwd, name.replace(/^"|[".?!:)]{1,3}$/g, ''))),
  ].find((file) => existsSync(file));
}

/** Starts a turn. Only what the user typed vouches for anything. */
export async function onPrompt(
  session: Session,
  event: PromptEvent,
  { host, project, home }: { host: Host; project: string; home: string },
): Promise<Reply> {
  const { typed, scheduled } = splitScheduled(home, event.typed);
  const foreign = [scheduled, event.foreign].filter(Boolean).join('\n');
  const file = foreign ? undefined : attachedFile(event, host, project);
  const [, screened] = await Promise.all([
    session.turn(typed || foreign, { fromUser: typed !== '' }),
    foreign && session.observe({ source: 'a prompt that the user did not write', value: foreign }),
    file && session.observe({ source: file, value: undefined, id: 'unseen file' }),
  ]);
  // No host lets a hook rewrite a prompt.
  const isHeld = event.isOutput && screened && (hasRedactions(screened) || screened.withheld);
  return isHeld ? { objection: { verdict: 'deny', reason: `${HELD_BACK}\n${visibleLines(screened.text)}` } } : {};
}

/** Tells the user, once in a session, what of the project's policy is not in force. The model does not see it. */
export async function policyNotice(
  session: Session,
  policyHash: string,
  awaitsAcceptance: boolean,
  leftOut: readonly string[],
): Promise<string | undefined> {
  const message = [
    awaitsAcceptance && NOT_ACCEPTED,
    leftOut.length > 0 && "gatelatch left out these parts of the project's policy file:",
    ...leftOut.slice(0, MOST_LISTED).map((part) => `- ${visible(part)}`),
    leftOut.length > MOST_LISTED && `and ${leftOut.length - MOST_LISTED} more, which \`gatelatch hook status\` lists`,
  ]
    .filter(Boolean)
    .join('\n');
  if (!message) return undefined;
  const digest = sha256(policyHash + message);
  const [lastShown] = await session.notes.get([NOTICE_KEY]);
  if (lastShown === digest) return undefined;
  await session.notes.set([[NOTICE_KEY, digest]]);
  return message;
}

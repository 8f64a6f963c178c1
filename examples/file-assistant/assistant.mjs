import { relative } from 'node:path';
import { GateError, UNTRUSTED_NOTICE } from 'gatelatch';
import { runAgent } from '../lib/agent.mjs';

const INSTRUCTIONS = `You manage the files of one folder. Paths are relative to it. ${UNTRUSTED_NOTICE}`;
const WAIT_MS = 300_000;
const by = { subject: 'owner' };

export const policyFor = (workspace) => ({ groups: ['files'], workspace });

/** Text from a model or a file must not steer the terminal. */
const inert = (text) => String(text).replace(/[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);

/** A chat over the gate's file tools, until the input ends. `ask(prompt)` gives the person's next line, if any. */
export async function chat({ gate, workspace, model, opening, ask, print }) {
  const session = await gate.session({ principal: by });
  const show = (label, text) => {
    for (const [index, line] of String(text).split('\n').entries())
      print(`${(index === 0 ? label : '').padEnd(10)} ${inert(line)}`);
  };
  const named = (path) => inert(relative(workspace, path));

  async function review({ id, tool, args, reasons, preview = {}, rationale }) {
    const { affected, diff, undoable } = preview;
    show('waiting', `${tool} ${JSON.stringify(args)}`);
    for (const { message } of reasons) show('because', message);
    if (rationale) show('model', `says, unverified: ${rationale}`);
    for (const { path, bytes } of affected?.files ?? [])
      show(tool === 'file_delete' ? 'would go' : 'affects', `${named(path)} (${bytes} bytes)`);
    if (affected?.count > affected?.files.length) show('', `and ${affected.count - affected.files.length} more`);
    if (diff) show('change', diff.trimEnd());
    show('undo', undoable ? 'possible' : 'NOT possible');
    if (/^y(es)?$/i.test((await ask('Allow it? [y/N] '))?.trim() ?? '')) await gate.approvals.approve(id, { by });
    else await gate.approvals.reject(id, { by, reason: 'The owner wants to keep things as they are.' });
  }

  /** This chat's changes, oldest first. */
  const changes = [];
  async function undo() {
    if (changes.length === 0) return show('undo', 'there is nothing to take back');
    const { restored, removed } = await gate.undo(changes.at(-1), { by });
    changes.pop();
    for (const path of restored) show('restored', named(path));
    for (const path of removed) show('removed', named(path));
  }

  let history = [];
  async function reply(goal) {
    let reviewing;
    const turn = await runAgent({
      ...{ session, model, instructions: INSTRUCTIONS, history, goal, wait: WAIT_MS },
      onPending(approval) {
        reviewing = review(approval).catch(explain);
      },
      onOutcome({ tool, args }, { status, callId, decision, text }) {
        show(status, status === 'ok' ? `${tool} ${args.slice(0, 200)}` : text);
        if (status === 'ok' && decision.effect !== 'read') changes.push(callId);
      },
    });
    await reviewing;
    history = turn.history;
    show('assistant', turn.answer);
  }

  /** Such as a request that expired at the prompt, or a file that was edited since the change. */
  function explain(error) {
    if (!(error instanceof GateError)) throw error;
    show('cannot', error.message);
  }

  if (opening) show('you', opening);
  for (let line = opening ?? (await ask('> ')); line !== undefined && line.trim() !== '/quit'; line = await ask('> ')) {
    if (line.trim() === '/undo') await undo().catch(explain);
    else if (line.trim()) await reply(line);
  }
}

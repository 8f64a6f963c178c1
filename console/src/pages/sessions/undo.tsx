import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { distinct } from '../../../../src/base/lists.js';
import type { UndoableCall, UndoResult } from '../../../../src/gate/api.js';
import { undoing } from '../../i18n/sessions.js';
import { api, hasCode } from '../../lib/api.js';
import { useResource } from '../../lib/resource.js';
import { Choice } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/parts.js';
import { Paths } from '../../ui/paths.js';
import { Text } from '../../ui/text.js';
import { toast } from '../../ui/toasts.js';

const EDITS = ['keepEdited', 'force'] as const;

/** One call or, with no `callId`, those that undoing the session would take back. */
async function* undoableCalls(session: string, limit: number, callId?: string): AsyncGenerator<UndoableCall> {
  let after: string | undefined;
  do {
    const { items, next } = await api('GET /v1/undo', { query: { session, after, limit } });
    yield* items.filter((call) => (callId ? call.callId === callId : call.tool !== 'undo'));
    after = next;
  } while (after);
}

export const hasUndoable = async (session: string): Promise<boolean> => !(await undoableCalls(session, 5).next()).done;

async function changesOf(session: string, callId: string | undefined): Promise<{ calls: string[]; paths: string[] }> {
  const found: UndoableCall[] = [];
  for await (const call of undoableCalls(session, 1000, callId)) found.push(call);
  return { calls: found.map((call) => call.callId), paths: distinct(found.flatMap((call) => call.paths)) };
}

interface Props {
  readonly session: string;
  /** With none, the whole session. */
  readonly callId?: string;
  readonly onClose: () => void;
}

/** What to do about later edits is asked only once they are known to exist. */
function ChoiceDialog({ session, callId, onClose, onDone }: Props & { onDone: (result: UndoResult) => void }): VNode {
  const shown = useResource(() => changesOf(session, callId), [session, callId]);
  const [except, setExcept] = useState<readonly string[]>([]);
  const [edits, setEdits] = useState<(typeof EDITS)[number]>();
  const group = useId();

  async function run(): Promise<void> {
    const choices = { ...(edits && { [edits]: true }), ...(except.length > 0 && { except }) };
    // The agent may have written more since the list was loaded.
    const target = callId ? { callId } : { session, calls: shown.value?.calls ?? [] };
    try {
      onDone(await api('POST /v1/undo', { body: { ...target, ...choices } }));
    } catch (error) {
      if (hasCode(error, 'undo_conflict')) setEdits(edits ?? 'keepEdited');
      throw error;
    }
  }

  const isDisabled = !shown.value?.paths.some((path) => !except.includes(path));
  const submit = { label: undoing.undo, isDangerous: edits === 'force', isDisabled, run };
  return (
    <Dialog title={callId ? undoing.callTitle : undoing.sessionTitle} onClose={onClose} submit={submit}>
      <p class="muted">{shown.value?.paths.length === 0 ? undoing.nothing : undoing.note}</p>
      <Loaded from={shown}>
        {({ paths }) => (
          <div class="undo-paths">
            {paths.map((path) => (
              <Choice
                key={path}
                checked={!except.includes(path)}
                onChange={(isChosen) =>
                  setExcept(isChosen ? except.filter((each) => each !== path) : [...except, path])
                }
              >
                <Text of={path} />
              </Choice>
            ))}
          </div>
        )}
      </Loaded>
      {edits &&
        EDITS.map((name) => (
          <Choice key={name} group={group} checked={edits === name} onChange={() => setEdits(name)}>
            {undoing[name]}
          </Choice>
        ))}
    </Dialog>
  );
}

/** An undo that left something as it was ends with a list of what, which stays until it is closed. */
export function UndoDialog(props: Props): VNode {
  const [partial, setPartial] = useState<UndoResult>();

  function report(result: UndoResult): void {
    if (result.skipped.length + result.uncovered.length > 0) setPartial(result);
    else toast(undoing.done(result.restored.length, result.removed.length));
  }

  if (!partial) return <ChoiceDialog {...props} onDone={report} />;
  return (
    <Dialog title={undoing.partly} onClose={props.onClose}>
      <p class="muted">{undoing.done(partial.restored.length, partial.removed.length)}</p>
      <Paths title={undoing.skipped} of={partial.skipped} />
      {partial.uncovered.length > 0 && (
        <Notice tone="bad" icon="warning">
          <Paths title={undoing.uncovered} of={partial.uncovered} />
        </Notice>
      )}
    </Dialog>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { distinct } from '../../../../src/base/lists.js';
import { undoing } from '../../i18n/sessions.js';
import { api, hasCode } from '../../lib/api.js';
import { useResource } from '../../lib/resource.js';
import { Choice } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Loaded } from '../../ui/loaded.js';
import { Text } from '../../ui/text.js';
import { toast } from '../../ui/toasts.js';

async function pathsOf(session: string, callId: string | undefined): Promise<string[]> {
  const paths: string[] = [];
  let after: string | undefined;
  do {
    const { items, next } = await api('GET /v1/undo', { query: { session, after, limit: 1000 } });
    const calls = items.filter((call) => (callId ? call.callId === callId : call.tool !== 'undo'));
    paths.push(...calls.flatMap((call) => call.paths));
    after = next;
  } while (after);
  return distinct(paths);
}

/** With no `callId`, the whole session. Overwriting later edits is offered only once they are known to exist. */
export function UndoDialog({
  session,
  callId,
  onClose,
}: {
  session: string;
  callId?: string;
  onClose: () => void;
}): VNode {
  const paths = useResource(() => pathsOf(session, callId), [session, callId]);
  const [hasConflict, setConflict] = useState(false);
  const [force, setForce] = useState(false);

  async function run(): Promise<void> {
    try {
      const { restored, removed } = await api('POST /v1/undo', {
        body: { ...(callId ? { callId } : { session }), force },
      });
      toast(undoing.done(restored.length, removed.length));
    } catch (error) {
      if (hasCode(error, 'undo_conflict')) setConflict(true);
      throw error;
    }
  }

  const submit = { label: undoing.undo, isDangerous: force, isDisabled: !paths.value, run };
  return (
    <Dialog title={callId ? undoing.callTitle : undoing.sessionTitle} onClose={onClose} submit={submit}>
      <p class="muted">{undoing.note}</p>
      <Loaded from={paths}>
        {(list) => (
          <ul class="files">
            {list.map((path) => (
              <li key={path}>
                <Text of={path} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {hasConflict && (
        <Choice checked={force} onChange={setForce}>
          {undoing.force}
        </Choice>
      )}
    </Dialog>
  );
}

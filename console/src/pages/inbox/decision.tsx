import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval, ApproveOptions, RejectOptions } from '../../../../src/approvals/types.js';
import { problems } from '../../i18n/common.js';
import { deciding } from '../../i18n/inbox.js';
import { useAction } from '../../lib/action.js';
import { api, mayAct, me } from '../../lib/api.js';
import { useKeys } from '../../lib/keys.js';
import { useSettled } from '../../lib/settled.js';
import { Icon } from '../../ui/icon.js';
import { Problem } from '../../ui/loaded.js';
import { Text } from '../../ui/text.js';
import { toast } from '../../ui/toasts.js';
import { RejectDialog, RememberDialog } from './answer-dialogs.js';

/** Why this person cannot answer at all. The server checks it again. */
function obstacle({ approverRoles }: Approval): string | undefined {
  if (!mayAct()) return deciding.readOnly;
  const missing = approverRoles.filter((role) => !me.value?.roles.includes(role));
  return missing.length > 0 ? deciding.needsRoles(missing.join(' + ')) : undefined;
}

export function Decision({ request, onAnswered }: { request: Approval; onAnswered: (id: string) => void }): VNode {
  const { id, tool } = request;
  const [dialog, setDialog] = useState<'remember' | 'reject'>();
  const isSettled = useSettled();
  const action = useAction();

  async function approve(body: Omit<ApproveOptions, 'by'>): Promise<void> {
    await api('POST /v1/approvals/:id/approve', { id, body });
    toast(deciding.approved(tool));
    onAnswered(id);
  }
  async function reject(body: Omit<RejectOptions, 'by'>): Promise<void> {
    await api('POST /v1/approvals/:id/reject', { id, body });
    toast(deciding.rejected(tool));
    onAnswered(id);
  }

  const blocked = obstacle(request);
  const isOwn = request.otherApprover && request.principal.subject === me.value?.subject;
  const mayReject = !blocked && !action.isBusy;
  const mayApprove = mayReject && !isOwn;
  const mayRemember = mayApprove && request.offers.length > 0;
  const note = blocked ?? (isOwn ? problems.self_approval : request.remembers && deciding.remembers);
  const approveOnce = () => action.run(() => approve({}));
  const close = (): void => setDialog(undefined);
  useKeys({
    a: ({ repeat }) => mayApprove && isSettled && !repeat && approveOnce(),
    m: () => mayRemember && setDialog('remember'),
    r: () => mayReject && setDialog('reject'),
  });

  return (
    <footer class="decision stack">
      <Problem error={action.error} />
      {note && (
        <p class="muted">
          <Text of={note} />
        </p>
      )}
      {!blocked && (
        <div class="cluster">
          <button type="button" class="button primary" disabled={!mayApprove || !isSettled} onClick={approveOnce}>
            <Icon name="check" />
            {deciding.approve}
            <Key name="A" />
          </button>
          {request.offers.length > 0 && (
            <button type="button" class="button" disabled={!mayRemember} onClick={() => setDialog('remember')}>
              {deciding.remember}
              <Key name="M" />
            </button>
          )}
          <button type="button" class="button wary" disabled={!mayReject} onClick={() => setDialog('reject')}>
            {deciding.reject}
            <Key name="R" />
          </button>
        </div>
      )}
      {dialog === 'remember' && <RememberDialog request={request} answer={approve} onClose={close} />}
      {dialog === 'reject' && <RejectDialog request={request} answer={reject} onClose={close} />}
    </footer>
  );
}

function Key({ name }: { name: string }): VNode {
  return (
    <span class="key" aria-hidden="true">
      <kbd>{name}</kbd>
    </span>
  );
}

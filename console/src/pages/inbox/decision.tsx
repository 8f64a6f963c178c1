import type { ComponentChildren, VNode } from 'preact';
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
function whyCannotAnswer({ approverRoles }: Approval): string | undefined {
  if (!mayAct()) return deciding.readOnly;
  const missing = approverRoles.filter((role) => !me.value?.roles.includes(role));
  return missing.length > 0 ? deciding.needsRoles(missing.join(' + ')) : undefined;
}

interface KeyButtonProps {
  readonly look?: string;
  readonly shortcut: string;
  readonly isEnabled: boolean;
  readonly onPress: () => void;
  readonly children: ComponentChildren;
}

/** Its key works exactly when the button does. A key that is held down counts once. */
function KeyButton({ look = '', shortcut, isEnabled, onPress, children }: KeyButtonProps): VNode {
  useKeys({ [shortcut]: ({ repeat }) => isEnabled && !repeat && onPress() });
  return (
    <button type="button" class={`button ${look}`} aria-keyshortcuts={shortcut} disabled={!isEnabled} onClick={onPress}>
      {children}
      <span class="key" aria-hidden="true">
        <kbd>{shortcut}</kbd>
      </span>
    </button>
  );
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

  const blocked = whyCannotAnswer(request);
  const isOwn = request.otherApprover && request.principal.subject === me.value?.subject;
  const isWaiting = request.status === 'pending';
  const mayApprove = !action.isBusy && !isOwn;
  const note = blocked ?? (isOwn ? problems.self_approval : request.remembers && deciding.remembers);
  const close = (): void => setDialog(undefined);

  // An open dialog outlives the request. If it vanished, the rest of a reason being typed would act as shortcuts.
  return (
    <>
      {isWaiting && (
        <footer class="decision stack">
          <Problem error={action.error} />
          {note && (
            <p class="muted">
              <Text of={note} />
            </p>
          )}
          {!blocked && (
            <div class="cluster">
              <KeyButton
                look="primary"
                shortcut="a"
                isEnabled={mayApprove && isSettled}
                onPress={() => action.run(() => approve({}))}
              >
                <Icon name="check" />
                {deciding.approve}
              </KeyButton>
              {request.offers.length > 0 && (
                <KeyButton shortcut="m" isEnabled={mayApprove} onPress={() => setDialog('remember')}>
                  {deciding.remember}
                </KeyButton>
              )}
              <KeyButton look="wary" shortcut="r" isEnabled={!action.isBusy} onPress={() => setDialog('reject')}>
                {deciding.reject}
              </KeyButton>
            </div>
          )}
        </footer>
      )}
      {dialog === 'remember' && <RememberDialog request={request} answer={approve} onClose={close} />}
      {dialog === 'reject' && <RejectDialog request={request} answer={reject} onClose={close} />}
    </>
  );
}

import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  approverFault,
  missingFor,
  rejecterFault,
  signoffsOf,
  withSignoff,
} from '../../../../src/approvals/approvers.js';
import type { Approval, ApproveOptions, RejectOptions } from '../../../../src/approvals/types.js';
import { problems } from '../../i18n/common.js';
import { deciding } from '../../i18n/inbox.js';
import { phraseFor } from '../../i18n/phrases.js';
import { useAction } from '../../lib/action.js';
import { api, mayAct, me } from '../../lib/api.js';
import { argumentSummary } from '../../lib/argument-summary.js';
import { useKeys } from '../../lib/keys.js';
import { useSettled } from '../../lib/settled.js';
import { Icon } from '../../ui/icon.js';
import { Problem, Unanswered } from '../../ui/loaded.js';
import { Text } from '../../ui/text.js';
import { toast } from '../../ui/toasts.js';
import { RejectDialog, RememberDialog } from './answer-dialogs.js';
import { CorrectDialog } from './correct-dialog.js';

const NAMED_LENGTH = 90;

/** The answers that this person can give, and why they cannot give the others. The server checks it again. */
function choicesFor(request: Approval) {
  const by = me.value;
  if (!by || !mayAct()) return { note: deciding.readOnly };
  if (rejecterFault(request, by)) return { note: deciding.needsRoles(request.approverRoles.join(' / ')) };
  const signoffs = signoffsOf(request);
  const fault = approverFault(request, signoffs, by);
  const completes = !missingFor(request, withSignoff(signoffs, { by, at: 0 }));
  return {
    note: fault ? phraseFor(problems, fault.code) : request.remembers && deciding.remembers,
    reject: true,
    approve: !fault,
    remember: !fault && completes && request.offers.length > 0,
    correct: request.correctable !== undefined && !approverFault(request, [], by),
  };
}

/** The tool and the start of its arguments, which tell one request from the next. */
function nameOf({ tool, args }: Approval): string {
  const line = argumentSummary(args);
  return `\`${tool}\` ${line.length > NAMED_LENGTH ? `${line.slice(0, NAMED_LENGTH).toWellFormed()}…` : line}`.trim();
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

interface Props {
  readonly request: Approval;
  readonly onAnswered: (id: string, result: Approval) => void;
}

export function Decision({ request, onAnswered }: Props): VNode {
  const { id } = request;
  const [dialog, setDialog] = useState<'remember' | 'correct' | 'reject'>();
  const isSettled = useSettled();
  const action = useAction();

  async function approve(body: Omit<ApproveOptions, 'by'>): Promise<void> {
    const result = await api('POST /v1/approvals/:id/approve', { id, body });
    const done = body.remember || body.always ? deciding.remembered : deciding.approved;
    toast((result.status === 'pending' ? deciding.signed : done)(nameOf(result)));
    onAnswered(id, result);
  }
  async function reject(body: Omit<RejectOptions, 'by'>): Promise<void> {
    const result = await api('POST /v1/approvals/:id/reject', { id, body });
    toast(deciding.rejected(nameOf(request)));
    onAnswered(id, result);
  }

  const may = choicesFor(request);
  const isReady = isSettled && !action.isBusy;
  const close = (): void => setDialog(undefined);

  // The keys of a reason must never act as shortcuts. So an open dialog outlives the request, and that for rejecting
  // opens at once, with only its button held back.
  return (
    <>
      {request.status === 'pending' && (
        <footer class="decision stack">
          <Problem error={action.error} />
          <Unanswered action={action} />
          {may.note && (
            <p class="muted">
              <Text of={may.note} />
            </p>
          )}
          {may.reject && (
            <div class="cluster">
              <KeyButton
                look="primary"
                shortcut="a"
                isEnabled={may.approve && isReady}
                onPress={() => action.run(() => approve({}))}
              >
                <Icon name="check" />
                {deciding.approve}
              </KeyButton>
              {may.remember && (
                <KeyButton shortcut="m" isEnabled={isReady} onPress={() => setDialog('remember')}>
                  {deciding.remember}
                </KeyButton>
              )}
              {may.correct && (
                <KeyButton shortcut="c" isEnabled={isReady} onPress={() => setDialog('correct')}>
                  {deciding.correct}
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
      {dialog === 'correct' && <CorrectDialog request={request} answer={approve} onClose={close} />}
      {dialog === 'reject' && <RejectDialog request={request} answer={reject} isSettled={isSettled} onClose={close} />}
    </>
  );
}

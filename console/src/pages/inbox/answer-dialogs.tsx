import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Approval, ApproveOptions, RejectOptions } from '../../../../src/approvals/types.js';
import { reaches } from '../../i18n/common.js';
import { deciding, granting } from '../../i18n/inbox.js';
import { cautions } from '../../i18n/suggestions.js';
import { argumentSummary } from '../../lib/argument-summary.js';
import { serverTime } from '../../lib/clock.js';
import { Choice, Field, Segments } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Notice } from '../../ui/parts.js';
import { Code, Message } from '../../ui/text.js';

export interface Props<Options> {
  readonly request: Approval;
  readonly answer: (options: Omit<Options, 'by'>) => Promise<void>;
  readonly onClose: () => void;
}

const SPANS = ['session', 'day', 'week', 'always'] as const;
const DAY_MS = 86_400_000;

/** A dialog covers the request, so it repeats which one it answers. */
function Subject({ request: { tool, args } }: { request: Approval }): VNode {
  return (
    <p class="clipped muted">
      <Code of={`${tool} ${argumentSummary(args)}`} />
    </p>
  );
}

/** It opens on the narrowest choice that avoids another request in this session. */
export function RememberDialog({ request, answer, onClose }: Props<ApproveOptions>): VNode {
  const { offers } = request;
  const isHighRisk = offers.some((offer) => offer.reach === 'tool');
  const isSuspect = request.reasons.some(({ value }) => value !== undefined);
  const [reach, setReach] = useState(
    (offers.find((offer) => !offer.warning && (offer.reach !== 'value' || !isHighRisk)) ?? offers[0])?.reach,
  );
  const [chosenSpan, setSpan] = useState<(typeof SPANS)[number]>('session');
  // Within a session, a remembered value answers only the origin check.
  const spans = reach === 'value' && !isSuspect ? SPANS.slice(1) : SPANS;
  const span = spans.includes(chosenSpan) ? chosenSpan : 'day';

  const caveats = {
    tool: deciding.stillAsks,
    value: isHighRisk && isSuspect && span === 'session' && deciding.onlyVouches,
    host: '',
    folder: '',
    source: deciding.sourceNote,
  };

  const sessionNote = request.connection ? deciding.connectionNote : deciding.sessionNote;

  function run(): Promise<void> {
    if (span === 'session') return answer({ remember: reach });
    const until = span === 'always' ? undefined : Math.round(serverTime()) + DAY_MS * (span === 'week' ? 7 : 1);
    return answer({ always: reach, until });
  }

  return (
    <Dialog title={deciding.rememberTitle} onClose={onClose} submit={{ label: deciding.confirmRemember, run }}>
      <Subject request={request} />
      <fieldset>
        <legend>{deciding.covers}</legend>
        {request.offers.map((offer) => (
          <Choice
            key={offer.reach}
            group="reach"
            checked={offer.reach === reach}
            onChange={() => setReach(offer.reach)}
          >
            <strong>{reaches[offer.reach]}</strong>
            {offer.values.map((value) => (
              <Code key={value} of={value} />
            ))}
            {caveats[offer.reach] && <span class="muted">{caveats[offer.reach]}</span>}
            {offer.anyEdit && <span class="muted">{granting.anyEdit}</span>}
            {offer.warning && (
              <Notice tone="bad" icon="warning">
                {cautions.outsider_field}
              </Notice>
            )}
          </Choice>
        ))}
      </fieldset>
      <Segments
        label={deciding.lasts}
        options={spans.map((name) => [name, deciding[name]])}
        value={span}
        onChange={setSpan}
      />
      <p class="muted">
        <Message
          of={span === 'session' ? sessionNote : deciding.standingNote(request.tool, request.principal.subject)}
        />
      </p>
    </Dialog>
  );
}

export function RejectDialog({
  request,
  answer,
  isSettled,
  onClose,
}: Props<RejectOptions> & { isSettled: boolean }): VNode {
  const [reason, setReason] = useState('');
  const [remember, setRemember] = useState(false);
  const run = () => answer({ reason: reason || undefined, remember });
  return (
    <Dialog
      title={deciding.rejectTitle(request.tool)}
      onClose={onClose}
      submit={{ label: deciding.confirmReject, isDangerous: true, isDisabled: !isSettled, run }}
    >
      <Subject request={request} />
      <Field label={deciding.reason} value={reason} onChange={setReason} />
      {request.remembers ? (
        <p class="muted">{deciding.remembers}</p>
      ) : (
        <Choice checked={remember} onChange={setRemember}>
          {deciding.rejectForSession}
        </Choice>
      )}
    </Dialog>
  );
}

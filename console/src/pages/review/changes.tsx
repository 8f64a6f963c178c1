import type { VNode } from 'preact';
import type { PinChange } from '../../../../src/approvals/pins/changes.js';
import type { PolicyStatus } from '../../../../src/doors/http/contract.js';
import { gateText } from '../../i18n/reasons.js';
import { review } from '../../i18n/review.js';
import { api, mayAct } from '../../lib/api.js';
import { useSettled } from '../../lib/settled.js';
import { ActionButton } from '../../ui/controls.js';
import { Diff } from '../../ui/diff.js';
import { Ago, Badge, Facts, Notice } from '../../ui/parts.js';
import { Code, Lines, Text } from '../../ui/text.js';

const SHORT_HASH = 12;

interface AcceptProps {
  readonly label: string;
  readonly run: () => Promise<string>;
  readonly decline?: () => Promise<string>;
  /** Changes whenever the card may have moved. */
  readonly place: string;
}

/** Give it the key of what it accepts, so that a version which has only just appeared cannot be accepted. */
function Accept({ label, run, decline, place }: AcceptProps): VNode | null {
  const isSettled = useSettled(place);
  if (!mayAct()) return null;
  return (
    <footer class="cluster">
      <ActionButton look="primary" isDisabled={!isSettled} run={run}>
        {label}
      </ActionButton>
      {decline && (
        <ActionButton isDisabled={!isSettled} run={decline}>
          {review.decline}
        </ActionButton>
      )}
    </footer>
  );
}

export function ToolCard({
  change: { id, tool, server, reason, findings, diff, seenAt },
  place,
}: {
  change: PinChange;
  place: string;
}): VNode {
  const accept = () => api('POST /v1/pins/:id/accept', { id }).then(() => review.toolAccepted(tool));
  const decline = () => api('POST /v1/pins/:id/decline', { id }).then(() => review.toolDeclined(tool));
  return (
    <article class="card padded stack">
      <div class="cluster">
        <h3>
          <Text of={tool} />
        </h3>
        <Badge tone={reason === 'suspicious' ? 'bad' : 'warn'}>{review[reason]}</Badge>
      </div>
      <Facts
        of={[
          [review.server, server],
          [review.seen, <Ago at={seenAt} />],
        ]}
      />
      {findings.length > 0 && (
        <Notice tone="bad" icon="warning">
          <strong>{review.findings}</strong>
          {findings.map(({ code, message }) => (
            <Text of={gateText(message ?? code)} />
          ))}
        </Notice>
      )}
      <Diff of={diff} />
      <Accept key={id} label={review.accept} run={accept} decline={decline} place={place} />
    </article>
  );
}

export function PolicyCard({
  policy: { hash, file, waiting, problem },
  place,
}: {
  policy: PolicyStatus;
  place: string;
}): VNode {
  const accept = (version: string) =>
    api('POST /v1/policy/accept', { body: { hash: version } }).then(() => review.policyAccepted);
  return (
    <article class="card padded stack">
      <Facts
        of={[
          [review.file, file],
          [review.inForce, <Code of={hash.slice(0, SHORT_HASH)} />],
          [review.offered, waiting && <Code of={waiting.hash.slice(0, SHORT_HASH)} />],
        ]}
      />
      {problem && (
        <Notice tone="bad" icon="warning">
          <strong>{review.policyProblem}</strong>
          <Lines of={problem} />
        </Notice>
      )}
      {waiting && <Diff of={waiting.diff} />}
      {waiting && (
        <Accept key={waiting.hash} label={review.acceptPolicy} run={() => accept(waiting.hash)} place={place} />
      )}
    </article>
  );
}

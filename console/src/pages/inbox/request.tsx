import type { VNode } from 'preact';
import type { Approval, FileList } from '../../../../src/approvals/types.js';
import { effects, risks, statuses } from '../../i18n/common.js';
import { inbox } from '../../i18n/inbox.js';
import { bytes, dateTime } from '../../lib/format.js';
import { Diff } from '../../ui/diff.js';
import { Fields } from '../../ui/fields.js';
import { Ago, Badge, caller, Facts, Notice, Section } from '../../ui/parts.js';
import { Lines, Text } from '../../ui/text.js';
import { ApprovalState, STATUS_TONES } from './approval-state.js';
import { Reasons } from './reasons.js';

function Heading({ request }: { request: Approval }): VNode {
  const { effect, preview, principal, source } = request;
  return (
    <header class="stack">
      <div class="cluster request-title">
        <h2>
          <Text of={request.tool} />
        </h2>
        <div class="cluster">
          <Badge tone={effect === 'destructive' ? 'bad' : 'plain'}>{effects[effect]}</Badge>
          <Badge>{risks[request.risk]}</Badge>
          {preview?.undoable === true && <Badge tone="good">{inbox.undoable}</Badge>}
          {preview?.undoable === false && <Badge tone="bad">{inbox.notUndoable}</Badge>}
        </div>
        {request.status === 'pending' && <ApprovalState of={request} />}
      </div>
      <Facts
        of={[
          ...caller({ ...request, subject: principal.subject }),
          [inbox.source, source],
          [inbox.asked, <Ago at={request.createdAt} />],
        ]}
      />
    </header>
  );
}

function Ending({ request: { status, decidedAt, decidedBy, comment } }: { request: Approval }): VNode {
  const tone = STATUS_TONES[status];
  const details = [decidedBy && inbox.decidedBy(decidedBy.subject), decidedAt && dateTime(decidedAt)];
  return (
    <div role="status">
      <Notice tone={tone} icon={tone === 'good' ? 'check' : 'cross'}>
        <strong>{statuses[status]}</strong>
        <Text of={details.filter(Boolean).join(' · ')} />
        {comment && <Lines of={comment} />}
      </Notice>
    </div>
  );
}

function Files({ list: { files, count, bytes: size } }: { list: FileList }): VNode {
  return (
    <Section level="h3" title={inbox.files} note={inbox.fileTotals(count, bytes(size))}>
      <ul class="files">
        {files.map((file) => (
          <li key={file.path}>
            <Text of={file.path} />
            <span class="size muted">{bytes(file.bytes)}</span>
          </li>
        ))}
        {count > files.length && <li class="muted">{inbox.moreFiles(count - files.length)}</li>}
      </ul>
    </Section>
  );
}

/** The whole call. Nothing in it is folded away or cut short. */
export function Request({ request }: { request: Approval }): VNode {
  const { status, args, facts, preview, rationale, reasons } = request;
  const isOpen = status === 'pending' || status === 'approved';
  return (
    <>
      <Heading request={request} />
      {status !== 'pending' && <Ending request={request} />}
      <Section level="h3" title={inbox.why}>
        <Reasons request={request} />
      </Section>
      {preview?.diff && (
        <Section level="h3" title={inbox.change}>
          <Diff of={preview.diff} />
        </Section>
      )}
      <Section level="h3" title={inbox.arguments} note={isOpen ? inbox.exact : inbox.redacted}>
        {Object.keys(args).length > 0 ? (
          <Fields of={args} flagged={reasons.flatMap(({ argument }) => argument ?? [])} />
        ) : (
          <p class="muted">{inbox.noArguments}</p>
        )}
      </Section>
      {facts && (
        <Section level="h3" title={inbox.facts} note={inbox.factsNote}>
          <Fields of={facts} />
        </Section>
      )}
      {preview?.affected?.count ? <Files list={preview.affected} /> : null}
      {rationale && (
        <Section level="h3" title={inbox.rationale} note={inbox.unverified}>
          <blockquote class="rationale">
            <Lines of={rationale} />
          </blockquote>
        </Section>
      )}
    </>
  );
}

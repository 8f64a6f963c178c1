import type { VNode } from 'preact';
import type { Approval, FileList } from '../../../../src/approvals/types.js';
import type { ApprovalDetail } from '../../../../src/doors/http/contract.js';
import { effects, risks } from '../../i18n/common.js';
import { inbox } from '../../i18n/inbox.js';
import { bytes } from '../../lib/format.js';
import { Diff } from '../../ui/diff.js';
import { Fields } from '../../ui/fields.js';
import { Ago, Badge, Bar, caller, Facts, Section } from '../../ui/parts.js';
import { Code, Lines, Text } from '../../ui/text.js';
import { ApprovalState } from './approval-state.js';
import { Approvers, Ending, Obstacles } from './progress.js';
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

function Totals({ totals }: { totals: NonNullable<Approval['totals']> }): VNode {
  return (
    <Section level="h3" title={inbox.totals}>
      {totals.map(({ name, before, amount, over }) => {
        // Rounded, or 0.1 and 0.2 would add up to 0.30000000000000004.
        const sum = Number((before + amount).toPrecision(15));
        return (
          <div key={name} class="total stack">
            <div class="cluster">
              <Code of={name} />
              {sum > over && <Badge tone="bad">{inbox.overLimit}</Badge>}
            </div>
            <Bar share={sum / over} tone={sum > over ? 'bad' : undefined} />
            <p class="muted">{inbox.total(before, amount, sum, over)}</p>
          </div>
        );
      })}
    </Section>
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
export function Request({ request }: { request: ApprovalDetail }): VNode {
  const { status, args, facts, preview, rationale, reasons, totals, proposed } = request;
  const isOpen = status === 'pending' || status === 'approved';
  return (
    <>
      <Heading request={request} />
      {status !== 'pending' && <Ending request={request} />}
      <Obstacles request={request} />
      <Approvers request={request} />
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
      {proposed && (
        <Section level="h3" title={inbox.proposed} note={<Text of={inbox.correctedBy(proposed.correctedBy)} />}>
          <Fields of={proposed.args} />
        </Section>
      )}
      {totals && <Totals totals={totals} />}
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

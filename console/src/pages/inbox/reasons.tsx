import type { VNode } from 'preact';
import type { Excerpt } from '../../../../src/approvals/types.js';
import type { DecisionReason } from '../../../../src/decide/types.js';
import type { ApprovalDetail } from '../../../../src/doors/http/contract.js';
import { concerns, objections, reasons as words } from '../../i18n/inbox.js';
import { phraseFor } from '../../i18n/phrases.js';
import { reasonText } from '../../i18n/reasons.js';
import { dateTime } from '../../lib/format.js';
import { linkTo } from '../../lib/route.js';
import { Notice } from '../../ui/parts.js';
import { Code, Message, Text } from '../../ui/text.js';

interface Props {
  readonly reason: DecisionReason;
  readonly request: ApprovalDetail;
}

const inOneLine = (text: string): string => text.replace(/[\n\r\t ]+/g, ' ');

function Quotation({ of: { before, value, after } }: { of: Excerpt }): VNode {
  return (
    <figure class="excerpt">
      <blockquote>
        <Text of={inOneLine(before)} />
        <mark>
          <Text of={value} />
        </mark>
        <Text of={inOneLine(after)} />
      </blockquote>
      <figcaption class="muted">{words.excerpt}</figcaption>
    </figure>
  );
}

/** The objections to one argument share its excerpts. Each goes with its own value, or else with the first. */
function excerptsOf({ reason, request: { excerpts = [], reasons } }: Props): Excerpt[] {
  return excerpts.filter(({ argument, value }) => {
    const candidates = reasons.filter((each) => each.layer === 'origin' && (each.argument ?? '') === argument);
    return reason === (candidates.find((each) => each.value?.toLowerCase() === value.toLowerCase()) ?? candidates[0]);
  });
}

function Repeat({ reason, request: { call, session } }: Props): VNode {
  const { repeats } = call;
  return (
    <Notice tone="bad" icon="warning">
      <strong>{words.repeated}</strong>
      {repeats ? (
        <p>
          {words.firstCall(dateTime(repeats.at))}{' '}
          <a href={linkTo('sessions', repeats.session ?? session, { call: repeats.callId })}>
            <Code of={repeats.callId} />
          </a>
        </p>
      ) : (
        <Message of={reasonText(reason)} />
      )}
    </Notice>
  );
}

function Detail({ reason: { layer, detail } }: Pick<Props, 'reason'>): VNode | null {
  if (detail === undefined) return null;
  return (
    <p class="muted detail">
      {layer === 'rule' && words.condition} <Code of={inOneLine(detail).trim()} />
    </p>
  );
}

function Objection({ reason, request }: Props): VNode {
  const { code, argument = '', value, firstSeen } = reason;
  const phrase = objections[code as keyof typeof objections] as ((name: string) => string) | undefined;
  // An objection that stands for many values names no argument, and only its own message says so.
  const title = phrase && (argument || phrase.length === 0) ? phrase(argument) : reasonText(reason);
  return (
    <Notice tone="warn" icon="warning">
      <strong>
        <Message of={title} />
      </strong>
      {value !== undefined && <Code of={value} />}
      {firstSeen && (
        <p>
          {words.firstSeen}{' '}
          <a href={linkTo('sessions', request.session, { call: firstSeen.callId })}>
            <Code of={firstSeen.tool} />
          </a>
        </p>
      )}
      {excerptsOf({ reason, request }).map((excerpt) => (
        <Quotation of={excerpt} />
      ))}
    </Notice>
  );
}

function Reason({ reason, request }: Props): VNode {
  const { layer, code, rule, message } = reason;
  if (layer === 'origin') return <Objection reason={reason} request={request} />;
  if (code === 'repeated_action') return <Repeat reason={reason} request={request} />;
  if (code === 'rule_matched' && rule !== undefined) {
    const opening = `rule \`${rule}\`: `;
    return (
      <Notice tone="plain" icon="shield">
        <strong>
          <Message of={words.rule(rule)} />
        </strong>
        <Message of={message.startsWith(opening) ? message.slice(opening.length) : words.ruleRaises} />
        <Detail reason={reason} />
      </Notice>
    );
  }
  const concern = phraseFor(concerns, code);
  return (
    <Notice tone={layer === 'risk' ? 'plain' : 'warn'} icon={layer === 'risk' ? 'info' : 'warning'}>
      {concern && <strong>{concern}</strong>}
      <Message of={code === 'risk_high' ? words.highRisk(request.tool) : reasonText(reason)} />
      <Detail reason={reason} />
    </Notice>
  );
}

export function Reasons({ request }: { request: ApprovalDetail }): VNode {
  return (
    <div class="reasons stack">
      {request.reasons.map((reason) => (
        <Reason reason={reason} request={request} />
      ))}
    </div>
  );
}

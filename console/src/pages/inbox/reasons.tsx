import type { VNode } from 'preact';
import type { Approval } from '../../../../src/approvals/types.js';
import type { DecisionReason } from '../../../../src/decide/types.js';
import { concerns, objections, reasons as words } from '../../i18n/inbox.js';
import { phraseFor } from '../../i18n/phrases.js';
import { linkTo } from '../../lib/route.js';
import { Notice } from '../../ui/parts.js';
import { Code, Message } from '../../ui/text.js';

function Objection({ reason, session }: { reason: DecisionReason; session: string }): VNode {
  const { code, argument = '', value, firstSeen, message } = reason;
  const phrase = objections[code as keyof typeof objections] as ((name: string) => string) | undefined;
  // An objection that stands for many values names no argument, and only its own message says so.
  const title = phrase && (argument || phrase.length === 0) ? phrase(argument) : message;
  return (
    <Notice tone="warn" icon="warning">
      <strong>
        <Message of={title} />
      </strong>
      {value !== undefined && <Code of={value} />}
      {firstSeen && (
        <p>
          {words.firstSeen}{' '}
          <a href={linkTo('sessions', session, { call: firstSeen.callId })}>
            <Code of={firstSeen.tool} />
          </a>
        </p>
      )}
    </Notice>
  );
}

function Reason({ reason, request }: { reason: DecisionReason; request: Approval }): VNode {
  const { layer, code, rule, message } = reason;
  if (layer === 'origin') return <Objection reason={reason} session={request.session} />;
  if (code === 'rule_matched' && rule !== undefined) {
    const opening = `rule \`${rule}\`: `;
    return (
      <Notice tone="plain" icon="shield">
        <strong>
          <Message of={words.rule(rule)} />
        </strong>
        <Message of={message.startsWith(opening) ? message.slice(opening.length) : words.ruleRaises} />
      </Notice>
    );
  }
  const concern = phraseFor(concerns, code);
  return (
    <Notice tone={layer === 'risk' ? 'plain' : 'warn'} icon={layer === 'risk' ? 'info' : 'warning'}>
      {concern && <strong>{concern}</strong>}
      <Message of={code === 'risk_high' ? words.highRisk(request.tool) : message} />
    </Notice>
  );
}

export function Reasons({ request }: { request: Approval }): VNode {
  return (
    <div class="reasons stack">
      {request.reasons.map((reason) => (
        <Reason reason={reason} request={request} />
      ))}
    </div>
  );
}

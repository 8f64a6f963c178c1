import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { audit } from '../../i18n/audit.js';
import { api } from '../../lib/api.js';
import { useResource } from '../../lib/resource.js';
import { linkTo } from '../../lib/route.js';
import { Problem } from '../../ui/loaded.js';
import { Notice } from '../../ui/parts.js';
import { Message } from '../../ui/text.js';

export function ChainStatus(): VNode {
  const [round, setRound] = useState(0);
  const { value: result, error } = useResource(() => api('GET /v1/audit/verify'), [round]);
  const again = (): void => setRound(round + 1);
  if (error) return <Problem error={error} retry={again} />;

  const action = (
    <button type="button" class="button small" disabled={!result} onClick={again}>
      {audit.verify}
    </button>
  );
  if (!result) {
    return (
      <Notice tone="plain" icon="clock" action={action}>
        <strong>{audit.verifying}</strong>
        <p>&nbsp;</p>
      </Notice>
    );
  }
  const { ok, entries, checkpoints, brokenAt, problem, erased = 0, pruned = 0 } = result;
  return (
    <Notice tone={ok ? 'good' : 'bad'} icon={ok ? 'shield' : 'warning'} action={action}>
      <strong role={ok ? 'status' : 'alert'}>{ok ? audit.intact : audit.broken}</strong>
      {ok && <p>{checkpoints > 0 ? audit.checked(entries, checkpoints) : audit.unanchored(entries)}</p>}
      {erased + pruned > 0 && <p>{audit.replaced(erased, pruned)}</p>}
      {brokenAt !== undefined && (
        <p>
          {audit.brokenAt(brokenAt)} <a href={linkTo('audit', String(brokenAt))}>{audit.openEntry(brokenAt)}</a>
        </p>
      )}
      {problem && <Message of={problem} />}
    </Notice>
  );
}

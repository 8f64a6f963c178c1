import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { distinct } from '../../../src/base/lists.js';
import type { Halt } from '../../../src/gate/api.js';
import { common } from '../i18n/common.js';
import { halting } from '../i18n/shell.js';
import { api, mayAct, me } from '../lib/api.js';
import { useResource } from '../lib/resource.js';
import { useSettled } from '../lib/settled.js';
import { ActionButton, Field, Segments } from '../ui/controls.js';
import { Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/parts.js';
import { Message, Text } from '../ui/text.js';
import { toast } from '../ui/toasts.js';

type Target = Pick<Halt, 'session' | 'agent'>;
type HaltScope = keyof Target | 'tenant';

function nameOf({ session, agent }: Target): string {
  if (session !== undefined) return halting.theSession(session);
  return agent === undefined ? halting.allCalls : halting.theAgent(agent);
}

/** `suggested` fills in the names, for a dialog that is opened from a session. */
export function HaltDialog({ suggested = {}, onClose }: { suggested?: Target; onClose: () => void }): VNode {
  const [scope, setScope] = useState<HaltScope>(suggested.session ? 'session' : 'tenant');
  const [names, setNames] = useState(suggested);
  const [reason, setReason] = useState('');
  const recent = useResource(() => api('GET /v1/sessions', { query: {} }), []).value?.items ?? [];

  async function run(): Promise<void> {
    const target = scope === 'tenant' ? {} : { [scope]: names[scope] ?? '' };
    await api('POST /v1/halts', { body: { ...target, reason: reason || undefined } });
    toast(halting.halted(nameOf(target)));
  }

  return (
    <Dialog title={halting.title} onClose={onClose} submit={{ label: halting.confirm, isDangerous: true, run }}>
      <p class="muted">{halting.explanation}</p>
      <Segments<HaltScope>
        label={halting.scope}
        options={[
          ['session', common.session],
          ['agent', common.agent],
          ['tenant', halting.everything],
        ]}
        value={scope}
        onChange={setScope}
      />
      {scope !== 'tenant' && (
        <Field
          required
          label={scope === 'agent' ? halting.agentName : halting.sessionId}
          suggestions={distinct(recent.flatMap(({ id, agent }) => (scope === 'session' ? id : (agent ?? []))))}
          value={names[scope] ?? ''}
          onChange={(name) => setNames({ ...names, [scope]: name })}
        />
      )}
      <Field label={halting.reason} value={reason} onChange={setReason} />
    </Dialog>
  );
}

function describe({ session, agent, by }: Halt): string {
  if (session !== undefined) return halting.sessionHalted(session, by);
  return agent === undefined ? halting.tenantHalted(by) : halting.agentHalted(agent, by);
}

function HaltBanner({ halt, isSettled }: { halt: Halt; isSettled: boolean }): VNode {
  const { session, agent, reason, resumeRoles = [] } = halt;
  const lacksRole = resumeRoles.some((role) => !me.value?.roles.includes(role));
  const resume = () =>
    api('POST /v1/halts/resume', { body: { session, agent } }).then(() => halting.resumed(nameOf(halt)));
  return (
    <Notice
      tone="bad"
      icon="halt"
      action={
        mayAct() &&
        !lacksRole && (
          <ActionButton look="small" isDisabled={!isSettled} run={resume}>
            {halting.resume}
          </ActionButton>
        )
      }
    >
      <p>
        <strong>
          <Message of={describe(halt)} />
        </strong>{' '}
        {reason && <Text of={reason} />} {lacksRole && <Text of={halting.needsRoles(resumeRoles.join(' + '))} />}
      </p>
    </Notice>
  );
}

const keyOf = ({ session, agent }: Halt): string => JSON.stringify([session, agent]);

export function HaltBanners(): VNode {
  const on = ({ type }: { type: string }): boolean => type === 'halt' || type === 'resume';
  const halts = useResource(() => api('GET /v1/halts', { query: { limit: 1000 } }), [], { on }).value?.items ?? [];
  const isSettled = useSettled(halts.map(keyOf).join());
  return (
    <>
      {halts.map((halt) => (
        <HaltBanner key={keyOf(halt)} halt={halt} isSettled={isSettled} />
      ))}
    </>
  );
}

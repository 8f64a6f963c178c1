import type { VNode } from 'preact';
import type { ChannelStatus } from '../../../../src/approvals/notify/index.js';
import { overview } from '../../i18n/overview.js';
import { number } from '../../lib/format.js';
import { Ago, Badge, Facts, Notice, Section } from '../../ui/parts.js';
import { Message, Text } from '../../ui/text.js';

function Channel({
  channel: { name, type, failing, error, failures, waiting, missed, lastSentAt },
}: {
  channel: ChannelStatus;
}): VNode {
  const idle = lastSentAt ? <Badge tone="good">{overview.working}</Badge> : <Badge>{overview.unused}</Badge>;
  return (
    <li class="padded stack">
      <div class="cluster">
        <strong>
          <Text of={name} />
        </strong>
        <span class="muted">{type}</span>
        {failing ? <Badge tone="bad">{overview.failing}</Badge> : idle}
      </div>
      {failing && error && (
        <Notice tone="bad" icon="warning">
          <Message of={error} />
        </Notice>
      )}
      <Facts
        of={[
          [overview.lastSent, lastSentAt !== undefined && <Ago at={lastSentAt} />],
          [overview.queued, number(waiting)],
          [overview.failures, failures > 0 && number(failures)],
          [overview.missed, missed > 0 && number(missed)],
        ]}
      />
    </li>
  );
}

export function Channels({ channels }: { channels: readonly ChannelStatus[] }): VNode {
  return (
    <Section title={overview.channels}>
      {channels.length > 0 ? (
        <ul class="card rows">
          {channels.map((channel) => (
            <Channel key={channel.name} channel={channel} />
          ))}
        </ul>
      ) : (
        <p class="muted">
          <Message of={overview.noChannels} />
        </p>
      )}
    </Section>
  );
}

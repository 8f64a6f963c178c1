import type { VNode } from 'preact';
import { events } from '../i18n/audit.js';
import { phraseFor } from '../i18n/phrases.js';
import { Badge, type Tone } from './parts.js';
import { Text } from './text.js';

const TONES: readonly (readonly [RegExp, Tone])[] = [
  [/\.(ok|approved|accepted|recovered)$/, 'good'],
  [/[._](denied|rejected|refused|declined|failed|failing|detected|planted)$|^halt\.set$/, 'bad'],
  [/\.(pending|partial|waiting|shadow|incomplete)$/, 'warn'],
  [/\.uncertain$/, 'odd'],
];

export function EventBadge({ event }: { event: string }): VNode {
  const tone = TONES.find(([pattern]) => pattern.test(event))?.[1];
  return <Badge tone={tone}>{phraseFor(events, event) ?? <Text of={String(event)} />}</Badge>;
}

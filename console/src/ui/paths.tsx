import type { VNode } from 'preact';
import { Text } from './text.js';

/** A titled list of files. An empty one shows nothing. */
export function Paths({ title, of }: { title: string; of: readonly string[] }): VNode | null {
  if (of.length === 0) return null;
  return (
    <div class="paths">
      <strong>{title}</strong>
      <ul class="files" aria-label={title}>
        {of.map((path) => (
          <li key={path}>
            <Text of={path} />
          </li>
        ))}
      </ul>
    </div>
  );
}

import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Icon } from './icon.js';
import { Lines, Text } from './text.js';

/** A string is quoted where, bare, it could pass for another type or hide its edges. */
const NEEDS_QUOTES = /^$|^[\s"[{]|\s$|^(?:true|false|null|-?\d[\d.e+-]*)$/;
/** An object with more fields is shown as one block of JSON. */
const MOST_ROWS = 500;

function Value({ of }: { of: unknown }): VNode {
  const isBlock = typeof of === 'string' && of.includes('\n');
  const text = useMemo(
    () => (typeof of === 'string' && (isBlock || !NEEDS_QUOTES.test(of)) ? of : (JSON.stringify(of, null, 2) ?? '')),
    [of, isBlock],
  );
  return (
    <dd class={isBlock ? 'block' : typeof of}>
      <Lines of={text} />
    </dd>
  );
}

interface Props {
  readonly of: unknown;
  /** Names or dot paths of the fields to highlight. */
  readonly flagged?: readonly string[];
}

/** Every field of an object, whole. */
export function Fields({ of, flagged = [] }: Props): VNode {
  const hasRows = typeof of === 'object' && of !== null && !Array.isArray(of) && Object.keys(of).length <= MOST_ROWS;
  const isFlagged = (name: string): boolean => flagged.some((path) => path === name || path.startsWith(`${name}.`));
  return (
    <dl class="fields">
      {Object.entries(hasRows ? of : { '': of }).map(([name, value]) => (
        <div key={name} class={isFlagged(name) ? 'flagged' : undefined}>
          <dt>
            <Text of={name} />
            {isFlagged(name) && <Icon name="warning" />}
          </dt>
          <Value of={value} />
        </div>
      ))}
    </dl>
  );
}

import type { VNode } from 'preact';
import { Shared, useShared } from '../lib/shared.js';
import { Icon } from './icon.js';
import { Message } from './text.js';

const SHOWN_MS = { done: 3000, failed: 9000 };

const latest = new Shared<{ text: string; kind: keyof typeof SHOWN_MS } | undefined>(undefined);
let timer: number | undefined;

export function toast(text: string, kind: keyof typeof SHOWN_MS = 'done'): void {
  latest.set({ text, kind });
  clearTimeout(timer);
  timer = window.setTimeout(() => latest.set(undefined), SHOWN_MS[kind]);
}

export function Toasts(): VNode {
  const shown = useShared(latest);
  return (
    <div class="toasts" role="status">
      {shown && (
        <p class={`toast ${shown.kind}`}>
          <Icon name={shown.kind === 'done' ? 'check' : 'warning'} />
          <Message of={shown.text} />
        </p>
      )}
    </div>
  );
}

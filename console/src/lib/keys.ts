import { useLayoutEffect, useRef } from 'preact/hooks';
import { shortcuts } from './preferences.js';

type Bindings = Readonly<Record<string, ((event: KeyboardEvent) => void) | undefined>>;

function isShortcut(event: KeyboardEvent): boolean {
  if (shortcuts.value === 'off' || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
  const isTyping = event.target instanceof Element && event.target.matches('input:not([type=radio]), select');
  return !isTyping && !document.querySelector('dialog[open]');
}

/** Binds single keys while the component is shown. They are inactive while a field has the focus or a dialog is open. */
export function useKeys(bindings: Bindings): void {
  const latest = useRef(bindings);
  latest.current = bindings;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const act = latest.current[event.key];
      if (!act || !isShortcut(event)) return;
      event.preventDefault();
      act(event);
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);
}

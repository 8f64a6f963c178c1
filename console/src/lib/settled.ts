import { useLayoutEffect, useMemo, useState } from 'preact/hooks';

const SETTLE_MS = 500;

/**
 * False for a moment after the component appears, and after `shown` changes, so that a click or key meant for what was
 * there before does nothing.
 */
export function useSettled(shown?: string): boolean {
  const appearance = useMemo(() => ({}), [shown]);
  const [settled, setSettled] = useState<object>();
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(appearance), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [appearance]);
  return settled === appearance;
}

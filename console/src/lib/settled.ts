import { useLayoutEffect, useState } from 'preact/hooks';

const SETTLE_MS = 500;

/** False for a moment after the component appears, so that a click or key meant for what was there before does nothing. */
export function useSettled(): boolean {
  const [isSettled, setSettled] = useState(false);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  return isSettled;
}

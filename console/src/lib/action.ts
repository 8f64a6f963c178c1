import { useRef, useState } from 'preact/hooks';
import { news } from './live.js';

const SLOW_MS = 1500;

export interface Action {
  readonly isBusy: boolean;
  /** It has been busy for longer than a working server takes. */
  readonly isSlow?: boolean;
  readonly error?: unknown;
  /** Does nothing while an earlier run is under way. Resolves to whether the work succeeded. */
  run(work: () => Promise<unknown>): Promise<boolean>;
}

/** A change that the person makes. Whether or not it succeeds, the visible data is reloaded. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const isRunning = useRef(false);
  return {
    ...state,
    async run(work) {
      if (isRunning.current) return false;
      isRunning.current = true;
      setState({ isBusy: true });
      const timer = setTimeout(() => setState({ isBusy: true, isSlow: true }), SLOW_MS);
      const failure = await work().then(
        () => undefined,
        (error: unknown) => ({ error }),
      );
      clearTimeout(timer);
      isRunning.current = false;
      setState({ isBusy: false, ...failure });
      news.set({ type: 'acted' });
      return !failure;
    },
  };
}

/** Runs `work` at once if it is idle. Calls that come while it runs, or during the pause after, make it run once more. */
export function throttled(work: () => Promise<unknown>, pauseMs: number): () => void {
  let isBusy = false;
  let isWanted = false;
  const run = (): void => {
    isWanted = isBusy;
    if (isBusy) return;
    isBusy = true;
    work().finally(() =>
      setTimeout(() => {
        isBusy = false;
        if (isWanted) run();
      }, pauseMs),
    );
  };
  return run;
}

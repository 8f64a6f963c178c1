import { onTestFinished, vi } from 'vitest';

/** The warnings that the developer gets during this test. */
export function advice() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([text]) => text);
}

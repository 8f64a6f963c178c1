import type { StandardSchemaV1 } from '@modelcontextprotocol/server';
import { VERSION } from '../../base/version.js';

export type Era = 'legacy' | 'modern';
export type Fields = Record<string, unknown>;

/** A request or notification without its JSON-RPC frame. */
export interface Message {
  readonly method: string;
  readonly params?: Fields;
}

export const IDENTITY = { name: 'gatelatch', version: VERSION };

/** The `_meta` key under which Codex names its session and turn. */
export const CODEX_TURN = 'x-codex-turn-metadata';

/** The longest message on stdio or in a request's body. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

/** Asked after each chunk that was read. While it gives a promise, nothing more is. */
export type Pace = () => Promise<void> | undefined;

/** The SDK's time-out cannot be turned off, so it is set to the maximum. The sender cancels instead. */
export const NO_TIMEOUT = 2 ** 31 - 1;

/** Takes a result as it came, so that fields which the SDK does not know pass through. */
export const AS_SENT: StandardSchemaV1<Fields> = {
  '~standard': { version: 1, vendor: 'gatelatch', validate: (value) => ({ value: value as Fields }) },
};

/** For a notification whose receiver may have gone. */
export const ignore = (): void => {};

/** Waits for `work` to end either way, but no longer than `milliseconds`. */
export function atMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    void work.catch(ignore).then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

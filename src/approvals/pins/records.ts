import { sha256 } from '../../base/digest.js';
import { DAY_MS } from '../../base/time.js';
import type { Finding } from '../../base/types.js';
import { recordKind } from '../../store/types.js';

const KEEP_WAITING_MS = 30 * DAY_MS;

/** The part of a tool's listing that a model reads or that labels are drawn from. */
export interface PinnedDefinition {
  readonly name: string;
  readonly [field: string]: unknown;
}

/** A tool that is hidden until a person accepts it. */
export interface PendingToolChange {
  /** Names this very definition: a tool that changes again gets a new id. */
  readonly id: string;
  readonly server: string;
  readonly source: string;
  readonly tool: string;
  /** `new`: it appeared later. `review` and `suspicious`: held at first sight, by the policy or by the scanner. */
  readonly reason: 'changed' | 'new' | 'review' | 'suspicious';
  readonly findings: readonly Finding[];
  readonly digest: string;
  readonly before?: PinnedDefinition;
  readonly after: PinnedDefinition;
  readonly seenAt: number;
  /** The client capabilities that it was offered to. Only a later list for the same ones shows that it was withdrawn. */
  readonly audience?: string;
  /** It stays hidden, and nobody is asked again until the definition changes. */
  readonly declined?: boolean;
}

interface ServerPins {
  /** The sets of client capabilities for which a full list was seen. */
  readonly audiences: readonly string[];
  /** The accepted digests of each tool that was ever listed at first sight, or accepted since, by tool key. */
  readonly accepted: Readonly<Record<string, readonly string[]>>;
}

/** By source. */
export const SERVER_PINS = recordKind<ServerPins>('pin.server');
/** By tool key: the definition last accepted, for the next diff. */
export const DEFINITIONS = recordKind<PinnedDefinition>('pin.definition');
/** By tool key. A declined change is kept, but not listed. */
export const CHANGES = recordKind<PendingToolChange>('pin.change', ({ seenAt, declined }) =>
  declined ? {} : { at: seenAt, keepUntil: seenAt + KEEP_WAITING_MS },
);

/** The key of one server's tool. */
export const toolKeyOf = (source: string, tool: string): string => sha256(`${source}\n${tool}`).slice(0, 16);

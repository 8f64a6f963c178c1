import { sha256 } from '../base/digest.js';
import { overlayPolicy } from '../policy/overlay.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import type { LimitSettings } from '../policy/schema/limits.js';
import type { RunAmounts, TurnAmounts } from './types.js';

export interface RateLimit {
  readonly perTool: number;
  readonly total: number;
}

export interface Limits {
  readonly turn: TurnAmounts;
  readonly run: RunAmounts;
  readonly rate: RateLimit;
  readonly tokenRate: RateLimit;
  readonly loop: number;
  readonly refusals: number;
  /** False where the rollout only counts and records. The loop breaker holds regardless. */
  readonly enforced: boolean;
  /** `mode: observe`: no limit is enforced, not even the loop breaker. */
  readonly observed: boolean;
}

const DEFAULTS = {
  turn: { calls: 20, seconds: 120, tokens: 200_000 },
  run: { seconds: 3600, tokens: 2_000_000 },
  rate: { perTool: 20, total: 100 },
  loop: 3,
  refusals: 100,
};

/** An agent's own limits, over the gate's, over the door's, over the defaults. */
export function limitsFor(
  document: PolicyDocument,
  agent: string | undefined,
  tenant: string,
  ofDoor?: LimitSettings,
): Limits {
  const over = (under: LimitSettings, limits: LimitSettings | undefined): LimitSettings =>
    (limits && overlayPolicy<Pick<PolicyDocument, 'limits'>>({ limits: under }, { limits }).limits) ?? under;
  const { rollout, ...merged } = [
    ofDoor,
    document.limits,
    document.agents?.[agent ?? '']?.limits,
  ].reduce<LimitSettings>(over, DEFAULTS);
  const { tokenRate } = over({ tokenRate: merged.rate }, merged.tokenRate && { tokenRate: merged.tokenRate });
  const observed = document.mode === 'observe';
  return { ...merged, tokenRate, observed, enforced: !observed && isEnforced(rollout, tenant) } as Limits;
}

function isEnforced(rollout: LimitSettings['rollout'], tenant: string): boolean {
  const { mode = 'full', tenants = [], percent = 0 } = rollout ?? {};
  if (mode === 'full' || mode === 'shadow') return mode === 'full';
  // The same tenant always falls at the same point, so raising the share only ever adds tenants.
  const point = (Number.parseInt(sha256(tenant).slice(0, 8), 16) / 2 ** 32) * 100;
  return tenants.includes(tenant) || (mode === 'ramp' && point < percent);
}

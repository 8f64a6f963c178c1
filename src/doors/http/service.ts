import type { Logger } from 'pino';
import type { OpenGate } from '../../gate/api.js';
import type { PolicyWatcher } from '../../gate/operator/policy-watcher.js';
import type { McpEndpoint } from '../mcp/http.js';
import type { ModelProxy, ProxyOptions } from '../proxy/index.js';
import type { SignInHelp } from './contract.js';
import type { BearerTokens } from './identity/bearer.js';
import type { SignInFailures } from './identity/failures.js';
import type { OwnTokens } from './identity/own-tokens.js';
import type { Metrics } from './metrics.js';

/** The parts that routes share. */
export interface Service {
  readonly gate: OpenGate;
  readonly log: Logger;
  readonly tokens: OwnTokens;
  readonly bearer: BearerTokens;
  readonly failures: SignInFailures;
  readonly metrics: Metrics;
  readonly policy: PolicyWatcher;
  /** Aborts when shutdown begins. */
  readonly stopping: AbortSignal;
  /** Loaded at first use. */
  mcp?: Promise<McpEndpoint>;
  proxy?: Promise<ModelProxy>;
  readonly signInHelp?: SignInHelp;
  readonly proxyOptions?: ProxyOptions;
}

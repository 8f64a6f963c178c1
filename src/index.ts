import type { RunningServer, ServeOptions } from './doors/http/index.js';
import type { Gate, GateOptions, OpenGate } from './gate/api.js';
import type { actionKeys as keysOfActions } from './tools/actions/index.js';

export type { ChannelStatus } from './approvals/notify/index.js';
export type * from './approvals/types.js';
export type { AuditLog, Checkpoint, Verification } from './audit/index.js';
export { GateError, ToolFailure, UncertainError } from './base/errors.js';
export type { Args, Effect, Finding, JsonSchema, Principal, Reason, Risk, Verdict } from './base/types.js';
export type { Caller, CheckResult, RunContext, Settlement, ToolDefinition } from './decide/definition.js';
export type { Embedder } from './decide/rank.js';
export type { Decision, DecisionReason, Grant } from './decide/types.js';
export type { RunningServer, ServeOptions } from './doors/http/index.js';
export type {
  Gate,
  GateOptions,
  Halt,
  HaltTarget,
  SessionSummary,
  UncertainCall,
  UndoableCall,
  UndoResult,
} from './gate/api.js';
export type * from './gate/session-api.js';
export type { Suggestion } from './gate/suggest/types.js';
export type { Extension, LimitStatus } from './limits/types.js';
export type { PolicyDocument as Policy } from './policy/schema/index.js';
export type { Detector } from './screen/types.js';
export { UNTRUSTED_NOTICE } from './screen/wrap.js';
export type { AuditEntry, AuditQuery, StoredEvent as GateEvent } from './store/types.js';
export type { TokenProvider } from './tools/actions/index.js';

/** Opens a gate. Throws a `GateError` for a policy, tool or store that cannot be used. */
export async function createGate(options: GateOptions = {}): Promise<Gate> {
  return (await import('./gate/create.js')).checkAndOpen(options);
}

/** Serves a gate from `createGate`: the HTTP API, `/mcp` and the console, on loopback unless told otherwise. */
export async function serveGate(gate: Gate, options?: ServeOptions): Promise<RunningServer> {
  return (await import('./doors/http/index.js')).startServer(gate as OpenGate, options);
}

/** The public keys that verify the tokens of HTTP actions, as a JWKS. */
export async function actionKeys(home?: string): Promise<Awaited<ReturnType<typeof keysOfActions>>> {
  const { stateFolder } = await import('./base/state-folder.js');
  return (await import('./tools/actions/index.js')).actionKeys(home ?? stateFolder());
}

/** A dispatcher for `fetch` or undici that reaches public hosts only, and connects to the very addresses that it vetted. */
export const createSafeDispatcher: typeof import('./kinds/url/dispatcher.js').createSafeDispatcher = async (options) =>
  (await import('./kinds/url/dispatcher.js')).createSafeDispatcher(options);

/** Checks the lines of an exported log against the public key alone. */
export const verifyExport: typeof import('./audit/index.js').verifyExport = async (lines, publicKey) =>
  (await import('./audit/index.js')).verifyExport(lines, publicKey);

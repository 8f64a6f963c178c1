import type { Effect, Risk } from './types.js';

const RISK_ORDER: Record<Risk, number> = { low: 0, medium: 1, high: 2, critical: 3 };
const EFFECT_ORDER: Record<Effect, number> = { read: 0, write: 1, destructive: 2 };

export const higherRisk = (a: Risk, b: Risk): Risk => (RISK_ORDER[b] > RISK_ORDER[a] ? b : a);
export const strongerEffect = (a: Effect, b: Effect): Effect => (EFFECT_ORDER[b] > EFFECT_ORDER[a] ? b : a);

import { isRecord } from '../../base/json.js';
import { type Args, DEFAULT_TENANT } from '../../base/types.js';
import type { RunContext } from '../../decide/definition.js';

/** Gives the value that a placeholder's name stands for, or undefined for an argument that was left out. */
export type Values = (name: string) => unknown;

export const ACTION_ID = '$actionId';
export const GATE_VALUES: readonly string[] = [ACTION_ID, '$tenant', '$subject'];

const PLACEHOLDER = /\{([^{}\s"]+)\}/g;

export const placeholdersIn = (text: string): string[] => text.split(PLACEHOLDER).filter((_, index) => index % 2 === 1);

/** The name, if the text is one placeholder and nothing else. */
export function solePlaceholder(text: string): string | undefined {
  const [name] = placeholdersIn(text);
  return text === `{${name}}` ? name : undefined;
}

export const tenantOf = (context: RunContext): string => context.principal.tenant ?? DEFAULT_TENANT;

export function valuesOf(args: Args, context: RunContext): Values {
  return (name) => {
    if (name === ACTION_ID) return context.idempotencyKey;
    if (name === '$tenant') return tenantOf(context);
    if (name === '$subject') return context.principal.subject;
    return Object.hasOwn(args, name) ? args[name] : undefined;
  };
}

export function scalarText(name: string, value: unknown): string {
  if (['number', 'bigint', 'boolean'].includes(typeof value)) return String(value);
  if (typeof value === 'string' && value.isWellFormed()) return value;
  throw new Error(`\`${name}\` must be a string, a number or a boolean`);
}

/** Fills in one pass, so a value that looks like a placeholder stays as it is. */
export function fillText(text: string, values: Values, encode = (value: string, _name: string) => value): string {
  return text.replace(PLACEHOLDER, (_, name: string) => encode(scalarText(name, values(name)), name));
}

/** A sole placeholder keeps its value's type, and is dropped if the argument was left out. */
export function fillJson(template: unknown, values: Values): unknown {
  if (typeof template === 'string') {
    const name = solePlaceholder(template);
    return name === undefined ? fillText(template, values) : values(name);
  }
  if (Array.isArray(template)) {
    return template.map((item) => fillJson(item, values)).filter((item) => item !== undefined);
  }
  if (!isRecord(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fillJson(item, values)]));
}

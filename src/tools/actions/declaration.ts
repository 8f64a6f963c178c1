import { validateHeaderName, validateHeaderValue } from 'node:http';
import { GateError, messageOf } from '../../base/errors.js';
import { forEachLeaf, isRecord } from '../../base/json.js';
import type { HttpAction } from '../../policy/schema/http-action.js';
import type { ToolLabels } from '../../policy/schema/tool.js';
import { ACTION_ID, GATE_VALUES, placeholdersIn } from './placeholders.js';
import { parseUrlTemplate, queryKey, type UrlTemplate } from './url-template.js';

/** One kind of request that an action makes. */
export interface Endpoint {
  readonly method: string;
  readonly url: UrlTemplate;
  readonly scope: string;
  /** A JSON template. Absent where no body is sent. */
  readonly body?: unknown;
}

/** A tool's `http`, checked and with its templates parsed. */
export interface Action {
  readonly name: string;
  readonly http: HttpAction;
  readonly isRead: boolean;
  /** The only arguments that can be sent. */
  readonly arguments: ReadonlySet<string>;
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly call: Endpoint;
  readonly lookUp?: Endpoint;
}

const GATE_HEADERS = ['idempotency-key', 'content-length', 'transfer-encoding', 'connection', 'upgrade', 'expect'];

/** Throws `policy_invalid` for a declaration that cannot work. */
export function readDeclaration(name: string, labels: ToolLabels): Action {
  try {
    const { http } = labels;
    if (!http) throw new Error('`http` is missing');
    const declared = declaredArguments(labels);
    const call = callEndpoint(name, http, labels, declared);
    return {
      name,
      http,
      isRead: labels.effect === 'read',
      arguments: declared,
      headers: fixedHeaders(http),
      call,
      lookUp: http.lookUp && lookUpEndpoint(http.lookUp, call, declared),
    };
  } catch (error) {
    throw new GateError('policy_invalid', `tool \`${name}\`: ${messageOf(error)}`);
  }
}

function declaredArguments({ input, args = {} }: ToolLabels): Set<string> {
  const serverOwned = Object.keys(args).filter((name) => args[name]?.from && !name.includes('.'));
  return new Set([...propertyNames(input), ...serverOwned]);
}

function propertyNames(schema: unknown): string[] {
  if (!isRecord(schema)) return [];
  const branches = [schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [...Object.keys(schema.properties ?? {}), ...branches.flatMap(propertyNames)];
}

function callEndpoint(name: string, http: HttpAction, labels: ToolLabels, declared: ReadonlySet<string>): Endpoint {
  const isRead = labels.effect === 'read';
  const method = http.method ?? (isRead ? 'GET' : 'POST');
  if (isRead && method !== 'GET' && method !== 'POST') {
    throw new Error(`a ${method} cannot have \`effect: read\`: reads run unasked and are retried`);
  }
  const url = readUrl('http.url', http.url, declared);
  const scope = [http.scope ?? name].flat().join(' ');

  if (http.body !== undefined) {
    if (method === 'GET') throw new Error('a GET cannot have `http.body`');
    forEachLeaf(
      http.body,
      (leaf) => typeof leaf === 'string' && requireKnown('http.body', placeholdersIn(leaf), declared),
    );
    return { method, url, scope, body: http.body };
  }
  const rest = [...declared].filter((argument) => !url.placeholders.includes(argument));
  const unusable = rest.find(
    (argument) => GATE_VALUES.includes(argument) || placeholdersIn(`{${argument}}`)[0] !== argument,
  );
  if (unusable !== undefined) throw new Error(`an argument cannot be named \`${unusable}\``);
  if (method === 'GET' || method === 'DELETE') return { method, url: withQueryValues(url, rest), scope };
  return { method, url, scope, body: Object.fromEntries(rest.map((argument) => [argument, `{${argument}}`])) };
}

function withQueryValues(url: UrlTemplate, names: readonly string[]): UrlTemplate {
  const taken = names.find((name) => url.query.some((pair) => queryKey(pair) === encodeURIComponent(name)));
  if (taken !== undefined) throw new Error(`the argument \`${taken}\` would override a query value of \`http.url\``);
  return { ...url, query: [...url.query, ...names.map((name) => `${encodeURIComponent(name)}={${name}}`)] };
}

function lookUpEndpoint(
  lookUp: NonNullable<HttpAction['lookUp']>,
  call: Endpoint,
  declared: ReadonlySet<string>,
): Endpoint {
  const url = readUrl('http.lookUp.url', lookUp.url, declared);
  if (!url.placeholders.includes(ACTION_ID)) {
    throw new Error(`\`http.lookUp.url\` must hold \`{${ACTION_ID}}\`, or its answer could be about another call`);
  }
  if (lookUp.done.some((state) => lookUp.notDone?.includes(state))) {
    throw new Error('`http.lookUp` lists a state under both `done` and `notDone`');
  }
  return { method: lookUp.method ?? 'GET', url, scope: [lookUp.scope ?? call.scope].flat().join(' ') };
}

function readUrl(key: string, text: string, declared: ReadonlySet<string>): UrlTemplate {
  let url: UrlTemplate;
  try {
    url = parseUrlTemplate(text);
  } catch (error) {
    throw new Error(`\`${key}\` ${messageOf(error)}`);
  }
  requireKnown(key, url.placeholders, declared);
  return url;
}

function requireKnown(key: string, placeholders: readonly string[], declared: ReadonlySet<string>): void {
  const unknown = placeholders.find((name) => !declared.has(name) && !GATE_VALUES.includes(name));
  if (unknown === undefined) return;
  const known = [...declared, ...GATE_VALUES].map((name) => `{${name}}`).join(', ');
  throw new Error(`\`{${unknown}}\` in \`${key}\` names no argument of \`input\`; there are ${known}`);
}

function fixedHeaders(http: HttpAction): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(http.headers ?? {})) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    if (GATE_HEADERS.includes(name.toLowerCase())) throw new Error(`the header \`${name}\` is set by the gate`);
    if (placeholdersIn(value).length > 0)
      throw new Error(`the header \`${name}\` has a placeholder: headers are fixed`);
    headers[name.toLowerCase()] = value;
  }
  if (http.token) {
    if (headers.authorization) throw new Error('`http.token` and an `Authorization` header exclude each other');
    validateHeaderValue('Authorization', http.token);
  }
  return headers;
}

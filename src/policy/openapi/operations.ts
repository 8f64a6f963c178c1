import { isRecord } from '../../base/json.js';
import { suggest } from '../../base/suggest.js';
import type { JsonSchema } from '../../base/types.js';
import type { HttpAction } from '../schema/http-action.js';
import type { ToolLabels } from '../schema/tool.js';
import { resolved, schemaReader } from './schema.js';

type Fields = Record<string, unknown>;

const EFFECTS = { get: 'read', post: 'write', put: 'write', patch: 'write', delete: 'destructive' } as const;
const PLAIN_NAME = /^[^{}\s"$][^{}\s"]*$/;
const PLACES = ['path', 'query', 'header', 'cookie'];
const MOST_DESCRIBED = 1000;

export interface Operation {
  /** Its `operationId`, or else its method and path, as a tool's name. */
  readonly name: string;
  /** What it may be chosen by. */
  readonly names: readonly string[];
  /** Throws why it cannot be an HTTP action. */
  action(options: ActionOptions): ToolLabels;
}

export interface ActionOptions {
  /** In place of the description's `servers`. */
  readonly url?: string;
  /** The environment variable that holds the API's credential. */
  readonly tokenEnv: string;
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldsIn = (value: unknown): Fields => (isRecord(value) ? value : {});

function serverUrl(servers: unknown): string {
  const { url = '', variables } = fieldsIn(listIn(servers)[0]);
  const filled = String(url).replace(/\{([^}]+)\}/g, (_, name) => String(fieldsIn(fieldsIn(variables)[name]).default));
  if (/^https?:\/\//i.test(filled)) return filled;
  throw new Error('the description names no absolute server URL; give one with --url');
}

/** By the first of the operation's security requirements that one fixed header meets. */
function credentialOf(root: Fields, security: unknown, tokenEnv: string): Pick<HttpAction, 'token' | 'headers'> {
  const secret = `\${${tokenEnv}}`;
  const choices = listIn(security).map((requirement) => Object.keys(fieldsIn(requirement)));
  for (const names of choices.filter(({ length }) => length === 1)) {
    const {
      type,
      scheme,
      name,
      in: place,
    } = resolved(root, fieldsIn(fieldsIn(root.components).securitySchemes)[names[0] ?? '']);
    if (type === 'apiKey' && place === 'header') return { token: false, headers: { [String(name)]: secret } };
    if (/^basic$/i.test(String(scheme))) return { token: false, headers: { Authorization: `Basic ${secret}` } };
    if (type === 'oauth2' || type === 'openIdConnect' || /^bearer$/i.test(String(scheme))) return { token: secret };
  }
  if (choices.length === 0 || choices.some(({ length }) => length === 0)) return { token: false };
  throw new Error('its credential does not go in one header');
}

class Arguments {
  readonly properties: Record<string, unknown> = {};
  readonly required: string[] = [];

  isFree(name: string): boolean {
    return PLAIN_NAME.test(name) && !(name in this.properties);
  }

  /** Gives the argument's placeholder. */
  add(name: string, schema: unknown, isRequired: unknown): string {
    if (!this.isFree(name)) throw new Error(`\`${name}\` is given twice, or cannot be an argument's name`);
    this.properties[name] = schema;
    if (isRequired) this.required.push(name);
    return `{${name}}`;
  }
}

/** An object's fields become arguments. Any other body, or one whose names are taken, is the argument `body`. */
function bodyOf(
  { content, required }: Fields,
  args: Arguments,
  read: (schema: unknown) => JsonSchema,
): HttpAction['body'] {
  const [, media] = Object.entries(fieldsIn(content)).find(([type]) => /^application\/json\b|^\*\/\*/.test(type)) ?? [];
  if (!media && required) throw new Error('its body is not JSON');
  if (!media) return undefined;
  const schema = read(fieldsIn(media).schema);
  const fields = Object.entries(fieldsIn(schema.properties));
  const isFlat = fields.length > 0 && !schema.oneOf && !schema.anyOf && fields.every(([name]) => args.isFree(name));
  if (!isFlat) return args.add('body', schema, required);
  return Object.fromEntries(
    fields.map(([name, field]) => [name, args.add(name, field, listIn(schema.required).includes(name))]),
  );
}

/** Whether 204 is the only success that the description lists. */
const hasNoReplyBody = (responses: unknown): boolean =>
  Object.keys(fieldsIn(responses))
    .filter((status) => status.startsWith('2'))
    .join() === '204';

function actionOf(
  root: Fields,
  path: string,
  item: Fields,
  method: keyof typeof EFFECTS,
  options: ActionOptions,
): ToolLabels {
  const operation = fieldsIn(item[method]);
  const read = schemaReader(root);
  const args = new Arguments();
  const query: string[] = [];
  const parameters = [...listIn(item.parameters), ...listIn(operation.parameters)].map((each) => resolved(root, each));
  for (const parameter of new Map(parameters.map((each) => [`${each.in}:${each.name}`, each])).values()) {
    const { in: place, required, description } = parameter;
    const name = String(parameter.name);
    const schema: JsonSchema = { ...read(parameter.schema), ...(description ? { description } : {}) };
    const isJoined = schema.type === 'array' && (parameter.explode === false || place === 'path');
    if (!PLACES.includes(String(place)))
      throw new Error(`its parameter \`${name}\` has \`in: ${place}\`; ${suggest(String(place), PLACES)}`);
    if (/^idempotency-key$/i.test(name)) continue;
    if ((place !== 'path' && place !== 'query') || schema.type === 'object' || parameter.content) {
      if (required) throw new Error(`an action cannot send its ${place} parameter \`${name}\``);
      continue;
    }
    const joined = { type: 'string', description: `${description ?? ''} A list, separated by commas.`.trim() };
    const placeholder = args.add(name, isJoined ? joined : schema, required || place === 'path');
    if (place === 'query') query.push(`${encodeURIComponent(name)}=${placeholder}`);
  }
  const body = method === 'get' ? undefined : bodyOf(resolved(root, operation.requestBody), args, read);
  const base = (options.url ?? serverUrl(operation.servers ?? item.servers ?? root.servers)).replace(/\/$/, '');
  const said = [operation.summary, operation.description].filter(Boolean).join('\n').trim();
  const { properties, required } = args;
  return {
    description: said.slice(0, MOST_DESCRIBED).toWellFormed() || undefined,
    effect: EFFECTS[method],
    input: { type: 'object', properties, ...(required.length > 0 && { required }) },
    ...(hasNoReplyBody(operation.responses) && { result: { properties: {} } }),
    http: {
      method: method.toUpperCase() as HttpAction['method'],
      // A description is an outsider's text, and must not name a variable for the policy to fill in.
      ...JSON.parse(
        JSON.stringify({ url: base + path + (query.length > 0 ? `?${query.join('&')}` : ''), body }),
        refuseVariables,
      ),
      ...credentialOf(root, operation.security ?? root.security, options.tokenEnv),
    },
  };
}

function refuseVariables(_key: string, value: unknown): unknown {
  if (typeof value === 'string' && value.includes('${'))
    throw new Error('its URL or body would name an environment variable');
  return value;
}

const asName = (text: string): string => text.replace(/[^\w-]+/g, '_').replace(/^_+|_+$/g, '');

/** The operations of an OpenAPI 3 description. */
export function operationsIn(root: Fields): Operation[] {
  return Object.entries(fieldsIn(root.paths)).flatMap(([path, given]) => {
    const item = resolved(root, given);
    const methods = (Object.keys(EFFECTS) as (keyof typeof EFFECTS)[]).filter((method) => isRecord(item[method]));
    return methods.map((method) => {
      const { operationId = `${method} ${path}`, tags } = fieldsIn(item[method]);
      const plain = asName(String(operationId)) || asName(`${method} ${path}`);
      const name = (/^[a-z]/i.test(plain) ? plain : `${method}_${plain}`).slice(0, 64);
      const names = [
        name,
        String(operationId),
        `${method.toUpperCase()} ${path}`,
        ...listIn(tags).map((tag) => `tag:${tag}`),
      ];
      return { name, names, action: (options: ActionOptions) => actionOf(root, path, item, method, options) };
    });
  });
}

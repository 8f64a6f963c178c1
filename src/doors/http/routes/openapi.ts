import { z } from 'zod';
import type { Route } from '../request/route.js';
import { problem } from './shapes.js';

function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: 'input' });
  return described;
}

const content = (type: string, schema?: z.ZodType) => ({
  content: { [type]: schema ? { schema: schemaOf(schema) } : {} },
});

function parametersOf({ method, path, input }: Route): object[] {
  const { properties = {}, required = [] } = method === 'GET' && input ? schemaOf(input) : {};
  return [
    ...(path.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []),
    ...Object.entries(properties).map(([name, schema]) => {
      return { name, in: 'query', required: required.includes(name), schema };
    }),
  ];
}

function successOf({ reply }: Route): object {
  if (reply === undefined) return { 204: { description: 'Done.' } };
  if (reply === 'redirect') return { 303: { description: 'A redirect.' } };
  const body = typeof reply === 'string' ? content(reply) : content('application/json', reply);
  return { 200: { description: 'The answer.', ...body } };
}

function operationOf(route: Route): object {
  const { name, method, summary, who, input } = route;
  const body = method !== 'GET' && input;
  return {
    operationId: name.toLowerCase().replace('/v1', '').replace(/\W+/g, '_').replace(/_$/, '_console'),
    summary,
    security: who === 'anyone' ? [] : who.map((holder) => ({ bearer: [holder] })),
    parameters: parametersOf(route),
    ...(body && { requestBody: { required: !body.safeParse({}).success, ...content('application/json', body) } }),
    responses: { ...successOf(route), default: { $ref: '#/components/responses/problem' } },
  };
}

/** OpenAPI 3.1, from the schemas that validate the requests. */
export function describeApi(routes: readonly Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = route.path.replace(':id', '{id}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'gatelatch', version: '1' },
    paths,
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' } },
      responses: { problem: { description: 'An error.', ...content('application/problem+json', problem) } },
    },
  };
}

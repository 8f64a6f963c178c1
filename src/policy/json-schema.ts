import { z } from 'zod';
import type { JsonSchema } from '../base/types.js';
import { policySchema } from './schema/index.js';

/** The policy's schema as editors and the reference page read it. */
export function policyJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(policySchema, { target: 'draft-7', io: 'input', unrepresentable: 'any' });
  return { title: 'gatelatch policy', ...schema };
}

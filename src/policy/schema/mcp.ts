import { z } from 'zod';

export const mcp = z.strictObject({});

export type McpSettings = z.infer<typeof mcp>;

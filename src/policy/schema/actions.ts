import { z } from 'zod';
import { name } from './common.js';

export const actions = z
  .strictObject({
    issuer: name.describe('The `iss` of the tokens that HTTP actions carry. Default `gatelatch`.'),
    tokenSeconds: z.number().int().min(1).max(3600).describe('How long such a token is valid. Default 60.'),
  })
  .partial();

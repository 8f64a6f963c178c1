import type Anthropic from '@anthropic-ai/sdk';
import type { Session } from '../../gate/session-api.js';
import type { GuardOptions } from './common/options.js';
import { messageEntries, readMessage, toolFormat } from './model-api/anthropic-shapes.js';
import { type Answer, type AnswerOptions, notWhole, openLoop, type Settings } from './model-api/loop.js';

export type { Answer, GuardOptions };

export interface Guarded {
  /** Call it once for each request to the model. Gives the request with the tools that the model may see. */
  prepare<Request extends Anthropic.MessageCreateParams>(request: Request): Promise<Request>;
  /** Takes a reply's calls through the gate. Both arguments are plain JSON, so they can be kept over a pause. */
  answer(
    request: Anthropic.MessageCreateParams,
    reply: Anthropic.Message,
    options?: AnswerOptions,
  ): Promise<Answer<Anthropic.MessageParam>>;
}

/** Guards a loop of your own over the Messages API. */
export async function guard(
  session: Session,
  settings: Settings<Anthropic.ToolUnion> = {},
  options: GuardOptions = {},
): Promise<Guarded> {
  const loop = await openLoop(session, settings, options, toolFormat);
  return {
    prepare: (request) =>
      loop.prepare(request, messageEntries(request.messages), ({ name, description, input }) => {
        return { name, description, input_schema: input as Anthropic.Tool.InputSchema };
      }),
    async answer(request, reply, answerOptions = {}) {
      if (!Array.isArray(reply?.content)) throw notWhole('`finalMessage()`');
      const read = readMessage(reply, settings.tools);
      const { results, pending } = await loop.answer(
        messageEntries(request.messages),
        read,
        answerOptions,
        (call, result) => {
          const { text, media, isError } = result;
          const told = media.length > 0 ? [{ type: 'text', text }, ...media] : text;
          const block = {
            type: 'tool_result',
            tool_use_id: call.id,
            content: told,
            ...(isError && { is_error: true }),
          };
          return block as Anthropic.ToolResultBlockParam;
        },
      );
      return { results: results.length > 0 ? [{ role: 'user', content: results }] : [], pending };
    },
  };
}

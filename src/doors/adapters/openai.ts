import type OpenAI from 'openai';
import type { Session } from '../../gate/session-api.js';
import type { HistoryEntry } from './common/history.js';
import type { GuardOptions } from './common/options.js';
import { type Answer, type AnswerOptions, notWhole, openLoop, type Settings } from './model-api/loop.js';
import {
  chatEntries,
  readCompletion,
  readResponse,
  responseEntries,
  type Tool,
  toolFormat,
} from './model-api/openai-shapes.js';

export type { Answer, GuardOptions };

type ChatRequest = OpenAI.Chat.ChatCompletionCreateParams;
type ResponsesRequest = OpenAI.Responses.ResponseCreateParams;
type ChatResult = OpenAI.Chat.ChatCompletionToolMessageParam;
type ResponsesResult =
  OpenAI.Responses.ResponseInputItem.FunctionCallOutput | OpenAI.Responses.ResponseCustomToolCallOutput;

export interface Guarded {
  /** Call it once for each request to the model. Gives the request with the tools that the model may see. */
  prepare<Request extends ChatRequest | ResponsesRequest>(request: Request): Promise<Request>;
  /** Takes a reply's calls through the gate. Both arguments are plain JSON, so they can be kept over a pause. */
  answer(request: ChatRequest, reply: OpenAI.Chat.ChatCompletion, options?: AnswerOptions): Promise<Answer<ChatResult>>;
  answer(
    request: ResponsesRequest,
    reply: OpenAI.Responses.Response,
    options?: AnswerOptions,
  ): Promise<Answer<ResponsesResult>>;
}

const entriesOf = (request: ChatRequest | ResponsesRequest): HistoryEntry[] =>
  'messages' in request ? request.messages.flatMap(chatEntries) : responseEntries(request.input);

/** Guards a loop of your own over Chat Completions or Responses. */
export async function guard(
  session: Session,
  settings: Settings<Tool> = {},
  options: GuardOptions = {},
): Promise<Guarded> {
  const loop = await openLoop(session, settings, options, toolFormat);

  async function answer(
    request: ChatRequest | ResponsesRequest,
    reply: OpenAI.Chat.ChatCompletion | OpenAI.Responses.Response,
    answerOptions: AnswerOptions = {},
  ): Promise<Answer<ChatResult | ResponsesResult>> {
    if (reply && 'choices' in reply) {
      return loop.answer(entriesOf(request), readCompletion(reply), answerOptions, ({ id }, { text }) => {
        return { role: 'tool', tool_call_id: id, content: text };
      });
    }
    if (!Array.isArray(reply?.output)) throw notWhole('`finalChatCompletion()` or `finalResponse()`');
    return loop.answer(entriesOf(request), readResponse(reply), answerOptions, ({ type, id }, { text, media }) => {
      const output = media.length > 0 ? [{ type: 'input_text', text }, ...media] : text;
      return { type: `${type}_output`, call_id: id, output } as ResponsesResult;
    });
  }

  return {
    prepare: (request) =>
      loop.prepare(request, entriesOf(request), ({ name, description, input: parameters }) =>
        'messages' in request
          ? { type: 'function', function: { name, description, parameters } }
          : { type: 'function', name, description, parameters, strict: false },
      ),
    answer: answer as Guarded['answer'],
  };
}

import { gateway, type LanguageModel } from 'ai';
import type { Door } from '../common/door.js';

type Model = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Request = Parameters<Model['doGenerate']>[0];
type Reply = Awaited<ReturnType<Model['doGenerate']>>;
type StreamPart = Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;

/** A plain number in the providers' older interface. */
const count = (tokens: { total?: number } | number | undefined): number =>
  (typeof tokens === 'number' ? tokens : tokens?.total) ?? 0;

export interface Step {
  /** Tools to leave out of this step's request. */
  readonly omitted: ReadonlySet<string>;
  /** Tools that the SDK was never given, so that it refuses their calls itself. */
  readonly hidden: ReadonlySet<string>;
}

/** The model of one step. Tokens are reported here, so that they count before the step's tools run. */
export function watchedModel(door: Door, given: LanguageModel, { omitted, hidden }: Step): LanguageModel {
  const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway;
  const model = (typeof given === 'string' ? provider.languageModel(given) : given) as Model;
  const narrowed = (request: Request): Request => ({
    ...request,
    tools: request.tools?.filter(({ name }) => !omitted.has(name)),
  });
  const report = ({ inputTokens, outputTokens }: Reply['usage']) =>
    door.usage(count(inputTokens) + count(outputTokens));
  const notice = async (part: StreamPart | Reply['content'][number]): Promise<void> => {
    if (part.type === 'tool-call' && hidden.has(part.toolName))
      await door.record({ id: part.toolCallId, repeat: 0, tool: part.toolName, args: part.input });
  };

  const watched: Pick<Model, 'doGenerate' | 'doStream'> = {
    async doGenerate(request) {
      const reply = await model.doGenerate(narrowed(request));
      await Promise.all([report(reply.usage), ...reply.content.map(notice)]);
      return reply;
    },
    async doStream(request) {
      const reply = await model.doStream(narrowed(request));
      const tap = new TransformStream<StreamPart, StreamPart>({
        async transform(part, controller) {
          await (part.type === 'finish' ? report(part.usage) : notice(part));
          controller.enqueue(part);
        },
      });
      return { ...reply, stream: reply.stream.pipeThrough(tap) };
    },
  };
  // A proxy, since `wrapLanguageModel` would fix the version of the model's interface.
  return new Proxy(model, {
    get: (target, key) => (key === 'doGenerate' || key === 'doStream' ? watched[key] : Reflect.get(target, key)),
  });
}

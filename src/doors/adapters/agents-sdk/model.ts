import type { AgentOutputItem, Model, Runner } from '@openai/agents';
import { isCutOff } from '../common/cut-off.js';

interface Ending {
  readonly status?: string;
  readonly choices?: readonly { readonly finish_reason?: string | null }[];
}

const watched = new WeakSet<object>();

const reasonIn = (data: Ending | undefined) => data?.choices?.[0]?.finish_reason ?? data?.status;
const isRefusal = (item: AgentOutputItem): boolean =>
  'role' in item && item.role === 'assistant' && item.content.some(({ type }) => type === 'refusal');

function markCalls(output: AgentOutputItem[], reason: string | undefined): void {
  if (!isCutOff(reason) && !output.some(isRefusal)) return;
  for (const item of output) if (item.type === 'function_call') item.status = 'incomplete';
}

/** The SDK does not tell a tool how the reply ended, so the calls of one that was cut off are marked `incomplete`. */
export function watchedModel<Given extends Model | string | undefined>(given: Given): Given {
  if (typeof given !== 'object' || watched.has(given)) return given;
  const model: Model = given;
  const methods: Pick<Model, 'getResponse' | 'getStreamedResponse'> = {
    async getResponse(request) {
      const response = await model.getResponse(request);
      markCalls(response.output, reasonIn(response.providerData));
      return response;
    },
    async *getStreamedResponse(request) {
      let reason: string | undefined;
      for await (const event of model.getStreamedResponse(request)) {
        if (event.type === 'model') reason = event.event?.choices?.[0]?.finish_reason ?? reason;
        if (event.type === 'response_done')
          markCalls(event.response.output as AgentOutputItem[], reason ?? reasonIn(event.response.providerData));
        yield event;
      }
    },
  };
  const proxy = new Proxy(given, {
    get(target, key) {
      if (key === 'getResponse' || key === 'getStreamedResponse') return methods[key];
      const value = Reflect.get(target, key);
      return typeof value === 'function' && key !== 'constructor' ? value.bind(target) : value;
    },
  });
  watched.add(proxy);
  return proxy;
}

/** The same for the models that a runner supplies. */
export function watchModels({ config }: Runner): void {
  const { modelProvider } = config;
  if (config.model) config.model = watchedModel(config.model);
  if (watched.has(modelProvider)) return;
  config.modelProvider = { getModel: async (name) => watchedModel(await modelProvider.getModel(name)) };
  watched.add(config.modelProvider);
}

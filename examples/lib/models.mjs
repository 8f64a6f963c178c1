// A model is `async ({ messages, tools }) => ({ message, tokens })`, in the shapes of the Chat Completions API.

/** Any OpenAI-compatible endpoint. */
function chatModel({ baseUrl, apiKey, model }) {
  return async ({ messages, tools }) => {
    const functions = tools.map(({ name, description, input }) => ({
      type: 'function',
      function: { name, description, parameters: input },
    }));
    const response = await fetch(`${baseUrl.replace(/\/$/, '')}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, messages, ...(functions.length > 0 && { tools: functions }) }),
      signal: AbortSignal.timeout(120_000),
    });
    if (!response.ok) throw new Error(`the model endpoint answered ${response.status}: ${await response.text()}`);
    const { choices, usage } = await response.json();
    return { message: choices[0].message, tokens: usage?.total_tokens ?? 0 };
  };
}

/**
 * Plays one step each time it is asked: a call `{ tool, args, say? }`, a final text, or a function that makes either
 * from the messages so far.
 */
export function scriptedModel(steps) {
  let next = 0;
  return async ({ messages }) => {
    const planned = steps[next++] ?? 'Done.';
    const step = typeof planned === 'function' ? planned(messages) : planned;
    if (typeof step === 'string') return { message: { role: 'assistant', content: step }, tokens: 0 };
    const call = {
      id: `call_${next}`,
      type: 'function',
      function: { name: step.tool, arguments: JSON.stringify(step.args) },
    };
    return { message: { role: 'assistant', content: step.say ?? null, tool_calls: [call] }, tokens: 0 };
  };
}

/** The endpoint that OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY name, or undefined if none is set. */
export function modelFromEnvironment(env = process.env) {
  if (!env.OPENAI_BASE_URL) return undefined;
  if (!env.OPENAI_MODEL) throw new Error('OPENAI_BASE_URL is set, so OPENAI_MODEL must name a model');
  return chatModel({ baseUrl: env.OPENAI_BASE_URL, apiKey: env.OPENAI_API_KEY, model: env.OPENAI_MODEL });
}

// Compiled, never run: each adapter keeps the types of the agent that it guards.
import Anthropic from '@anthropic-ai/sdk';
import { tool as langchainTool } from '@langchain/core/tools';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { Agent, tool as agentsTool, RunState } from '@openai/agents';
import { generateText, type LanguageModel, streamText, ToolLoopAgent, tool } from 'ai';
import { createGate } from 'gatelatch';
import { guard as guardAi } from 'gatelatch/ai';
import { guard as guardAnthropic } from 'gatelatch/anthropic';
import { guard as guardLangchain, guardTools } from 'gatelatch/langchain';
import { guard as guardOpenAI } from 'gatelatch/openai';
import { guard as guardAgents } from 'gatelatch/openai-agents';
import { createAgent } from 'langchain';
import OpenAI from 'openai';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };
declare const model: LanguageModel;

const gate = await createGate();
const session = await gate.session();
const schema = z.object({ city: z.string() });
const execute = async ({ city }: { city: string }) => ({ city, degrees: 21 });

{
  const tools = { weather: tool({ inputSchema: schema, execute }) };
  const guarded = await guardAi(session, { tools }, { labels: { weather: { effect: 'read' } } });
  typeOf(guarded.tools).is<typeof tools>(true);
  const [result] = (await generateText({ model, prompt: 'Oslo?', ...guarded })).staticToolResults;
  typeOf(result.output.degrees).is<number>(true);
  typeOf((await streamText({ model, prompt: 'Oslo?', ...guarded }).staticToolCalls)[0].input.city).is<string>(true);
  typeOf(new ToolLoopAgent({ model, ...guarded }).tools).is<typeof tools>(true);
  await guardAi(session, { tools, prepareStep: ({ stepNumber }) => (stepNumber ? { activeTools: ['weather'] } : {}) });
  // @ts-expect-error there is no such tool
  await guardAi(session, { tools }, { labels: { wether: { effect: 'read' } } });
  // @ts-expect-error there is no such effect
  await guardAi(session, { tools }, { labels: { weather: { effect: 'look' } } });
}

{
  const tools = [agentsTool({ name: 'weather', description: '', parameters: schema, execute })];
  const original = new Agent({ name: 'forecaster', tools, outputType: z.object({ degrees: z.number() }) });
  const { agent, run } = await guardAgents(session, original);
  typeOf(agent).is<typeof original>(true);
  typeOf((await run(agent, 'Oslo?')).finalOutput?.degrees).is<number | undefined>(true);
  (await run(agent, await RunState.fromString(agent, ''), { stream: true })).toTextStream();
}

{
  const weather = langchainTool(execute, { name: 'weather', schema });
  const middleware = guardLangchain(({ configurable }) => gate.session({ id: configurable?.thread_id }));
  const responseFormat = z.object({ degrees: z.number() });
  const agent = createAgent({ model: 'openai:any', tools: [weather], responseFormat, middleware: [middleware] });
  const { structuredResponse } = await agent.invoke({ messages: [{ role: 'user', content: 'Oslo?' }] });
  typeOf(structuredResponse.degrees).is<number>(true);
  const tools = await guardTools(session, [weather]);
  typeOf(tools).is<(typeof weather)[]>(true);
  new ToolNode(tools);
}

{
  const client = new OpenAI();
  const tools: OpenAI.Chat.ChatCompletionTool[] = [{ type: 'function', function: { name: 'weather' } }];
  const guarded = await guardOpenAI(session, { tools, run: (_name, args) => execute(args) });
  const messages: OpenAI.Chat.ChatCompletionMessageParam[] = [];
  const request = await guarded.prepare({ model: 'any', messages });
  const reply = await client.chat.completions.create(request);
  messages.push(reply.choices[0].message, ...(await guarded.answer(request, reply)).results);
  for await (const chunk of await client.chat.completions.create(await guarded.prepare({ ...request, stream: true })))
    typeOf(chunk).is<OpenAI.Chat.ChatCompletionChunk>(true);

  const input: OpenAI.Responses.ResponseInput = [];
  const asked = await guarded.prepare({ model: 'any', input });
  input.push(...(await guarded.answer(asked, await client.responses.create(asked))).results);
}

{
  const tools: Anthropic.Tool[] = [{ name: 'weather', input_schema: { type: 'object' } }];
  const guarded = await guardAnthropic(session, { tools, run: (_name, args) => execute(args) });
  const messages: Anthropic.MessageParam[] = [];
  const request = await guarded.prepare({ model: 'any', max_tokens: 100, messages });
  const reply = await new Anthropic().messages.create(request);
  messages.push({ role: 'assistant', content: reply.content }, ...(await guarded.answer(request, reply)).results);
}

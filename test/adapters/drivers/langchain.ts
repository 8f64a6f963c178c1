import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import { Command, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { createAgent } from 'langchain';
import { guard, guardTools } from '../../../src/doors/adapters/langchain.js';

export class MockModel extends BaseChatModel {
  constructor(script, tools = []) {
    super({});
    Object.assign(this, { script, tools });
  }
  _llmType() {
    return 'mock';
  }
  bindTools = (tools) => new MockModel(this.script, tools);
  async _generate(messages) {
    const functions = this.tools.map((bound) => convertToOpenAITool(bound).function);
    const {
      id,
      text = '',
      calls,
      cutOff,
    } = this.script.next({
      tools: Object.fromEntries(functions.map(({ name, parameters }) => [name, parameters])),
      results: messages.filter(ToolMessage.isInstance).map(({ content }) => content),
    });
    const message = new AIMessage({
      id,
      content: text,
      response_metadata: { stop_reason: cutOff ? 'max_tokens' : 'end_turn' },
      tool_calls: calls.map(({ id, tool, args }) => ({ id, name: tool, args })),
      usage_metadata: { input_tokens: 10, output_tokens: 5, total_tokens: 15 },
    });
    return { generations: [{ text, message }] };
  }
}

export const toolsOf = (specs) =>
  Object.entries(specs).map(([name, { execute, ...rest }]) => tool(execute, { name, description: name, ...rest }));

const agentOf = async (session, tools, script, options) => (checkpointer) =>
  createAgent({ model: new MockModel(script), tools, middleware: [guard(session, options)], checkpointer });

async function graphOf(session, given, script, options) {
  const tools = await guardTools(session, given, options);
  const model = new MockModel(script).bindTools(tools);
  return (checkpointer) =>
    new StateGraph(MessagesAnnotation)
      .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode('tools', new ToolNode(tools))
      .addEdge(START, 'model')
      .addConditionalEdges('model', toolsCondition)
      .addEdge('tools', 'model')
      .compile({ checkpointer });
}

/** The checkpointer holds its states as serialized bytes, and stands in for a database that outlives a restart. */
const driver = (build, streams = false) =>
  async function open(session, specs, script, options) {
    const compile = await build(session, toolsOf(specs), script, options);
    const config = { configurable: { thread_id: 'thread' }, recursionLimit: 100 };
    async function run(input, checkpointer = new MemorySaver()) {
      const graph = compile(checkpointer);
      const updates = [];
      if (streams) for await (const update of await graph.stream(input, config)) updates.push(update);
      else updates.push(await graph.invoke(input, config));
      const interrupts = updates.flatMap(({ __interrupt__ = [] }) => __interrupt__);
      return { checkpointer, interrupts, paused: interrupts.length };
    }
    return {
      send: (text, state?) =>
        run({ messages: [...(state?.messages ?? []), new HumanMessage(text)] }, state?.checkpointer),
      resume: ({ checkpointer, interrupts }) =>
        run(new Command({ resume: Object.fromEntries(interrupts.map(({ id }) => [id, true])) }), checkpointer),
      history: (name, content) => ({
        messages: [
          new HumanMessage('Hello'),
          new AIMessage({ content: '', tool_calls: [{ id: 'old', name, args: {} }] }),
          new ToolMessage({ tool_call_id: 'old', content }),
        ],
      }),
    };
  };

export const drivers = { createAgent: driver(agentOf), 'createAgent with stream': driver(agentOf, true) };
export const graphDrivers = { ToolNode: driver(graphOf) };

const MOST_STEPS = 40;

/**
 * One turn of an agent whose every call goes through the session. Gives the model's last words, each outcome, and the
 * `history` to pass to the next turn.
 * `wait` and `onPending` are those of `session.call`; `onOutcome(proposal, outcome)` follows each call.
 */
export async function runAgent({ session, model, instructions, history = [], goal, wait, onPending, onOutcome }) {
  await session.turn(goal);
  const messages = [{ role: 'system', content: instructions }, ...history, { role: 'user', content: goal }];
  const outcomes = [];
  for (let step = 0; step < MOST_STEPS; step++) {
    const { message, tokens } = await model({ messages, tools: await session.tools() });
    await session.usage({ tokens });
    messages.push(message);
    if (!message.tool_calls?.length) return { answer: message.content, outcomes, history: messages.slice(1) };

    for (const call of message.tool_calls) {
      // No `id`: some endpoints number their calls afresh in every reply.
      const proposal = {
        tool: call.function.name,
        args: call.function.arguments,
        rationale: message.content || undefined,
      };
      const outcome = await session.call(proposal, { wait, onPending });
      outcomes.push(outcome);
      onOutcome?.(proposal, outcome);
      messages.push({ role: 'tool', tool_call_id: call.id, content: outcome.text });
    }
  }
  throw new Error(`the model had not finished after ${MOST_STEPS} steps`);
}

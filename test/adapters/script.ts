export const TOKENS = 15;

/**
 * The only part that is not real. Each step is a final text, a call `[tool, args, id?]` or a list of calls; as
 * `{ cutOff: step }` it runs out of tokens. `seen` keeps, for each request, the tools' schemas by name and the results' texts.
 */
export function script(...steps) {
  const seen = [];
  return {
    seen,
    get told() {
      return seen.at(-1).results.at(-1);
    },
    next(request) {
      const given = steps[seen.length] ?? 'Done.';
      const step = given.cutOff ?? given;
      const id = `reply_${seen.push(request)}`;
      if (typeof step === 'string') return { id, text: step, calls: [] };
      const calls = (Array.isArray(step[0]) ? step : [step]).map(([tool, args, named], index) => {
        return { id: named ?? `call_${seen.length}_${index}`, tool, args };
      });
      return { id, calls, cutOff: step !== given };
    },
  };
}

/** What is left of a value after a restart. */
export const stored = (value) => JSON.parse(JSON.stringify(value));

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

/** Whether the tests run against the packages in `latest/`. */
export const IS_LATEST = process.env.FRAMEWORKS === 'latest';

const MOST_KEPT = 2000;
const LONGEST_NAME = 64;

/** Keeps the answers of a pure function of a name. A model can make up any number of names, so they are bounded. */
export function memoize<T extends boolean | string>(compute: (name: string) => T): (name: string) => T {
  const known = new Map<string, T>();
  return (name) => {
    const answer = known.get(name) ?? compute(name);
    if (known.size >= MOST_KEPT) known.clear();
    if (name.length <= LONGEST_NAME) known.set(name, answer);
    return answer;
  };
}

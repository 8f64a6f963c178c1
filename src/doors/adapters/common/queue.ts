/** Runs the jobs of one key one after another, whether or not they succeed. */
export function queue<Key>(): <T>(key: Key, job: () => Promise<T>) => Promise<T> {
  const tails = new Map<Key, Promise<unknown>>();
  return (key, job) => {
    const done = tails.get(key)?.then(job, job) ?? job();
    const forget = () => tails.get(key) === done && tails.delete(key);
    tails.set(key, done);
    done.then(forget, forget);
    return done;
  };
}

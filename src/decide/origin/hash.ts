/** The two secret numbers that a session's hashes depend on, each below `HASH_MODULUS`. */
export type HashKey = readonly [number, number];

/** The largest prime below 2^26, so that every product is exact in a double. */
export const HASH_MODULUS = 67_108_859;

const reduce = (value: number): number => value - Math.floor(value / HASH_MODULUS) * HASH_MODULUS;

/**
 * A 52-bit polynomial hash, taken at two secret points. Without the key, nobody can pick a text that collides with
 * another. It costs a fraction of a digest, which matters because every word of a result is hashed.
 */
export function hashOf(key: HashKey, text: string, start = 0, end = text.length): number {
  let low = 1;
  let high = 1;
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index);
    low = reduce(low * key[0] + code);
    high = reduce(high * key[1] + code);
  }
  return high * 2 ** 26 + low;
}

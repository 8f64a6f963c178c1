// What every suite measures with. A suite exports `default async function (report)` and reports ratios taken in one run.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const NO_LIMITS = {
  turn: { calls: 1e9, seconds: 1e6 },
  run: { seconds: 1e6 },
  rate: { perTool: 1e9, total: 1e9 },
};

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

async function timeSlice(action, milliseconds) {
  const start = performance.now();
  let count = 0;
  let elapsed = 0;
  for (let batch = 1; elapsed < milliseconds; batch = Math.min(batch * 2, 64)) {
    for (let left = batch; left > 0; left--) {
      const result = action(count++);
      if (result instanceof Promise) await result;
    }
    elapsed = performance.now() - start;
  }
  return (elapsed * 1000) / count;
}

/** Microseconds per run of each action: the median of slices that take turns, so that noise hits all alike. */
export async function compare(actions, { rounds = 9, milliseconds = 60 } = {}) {
  const samples = Object.fromEntries(Object.keys(actions).map((name) => [name, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [name, action] of Object.entries(actions)) {
      const time = await timeSlice(action, milliseconds);
      if (round >= 0) samples[name].push(time);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, quantile(times, 0.5)]));
}

/** Runs `action` `total` times with `width` in flight. Gives runs per second, and each latency in microseconds. */
export async function inFlight(width, total, action) {
  const latencies = [];
  let next = 0;
  const start = performance.now();
  const lane = async (_, laneIndex) => {
    while (next < total) {
      const began = performance.now();
      await action(next++, laneIndex);
      latencies.push((performance.now() - began) * 1000);
    }
  };
  await Promise.all(Array.from({ length: width }, lane));
  return { rate: total / ((performance.now() - start) / 1000), latencies };
}

const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-bench-')));
process.once('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A folder that is removed when the process ends. */
export const scratch = () => mkdtempSync(join(scratchRoot, 'part-'));

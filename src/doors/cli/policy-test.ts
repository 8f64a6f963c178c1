import { relative } from 'node:path';
import { visible } from '../../base/visible.js';
import { loadExpectations, tryExpectation } from '../../gate/dry-run/expectations.js';
import { styled } from '../common/styled.js';
import { type DryRunFlags, withDryRunGate } from './dry-run.js';
import { policyFile } from './open.js';
import { print, safeJson } from './output.js';

export type TestFlags = DryRunFlags & { readonly json?: boolean };

export async function test(file: string, flags: TestFlags): Promise<void> {
  const { policy, tests } = loadExpectations(file);
  await withDryRunGate(
    { ...flags, policy: flags.policy ?? policy ?? policyFile(flags) ?? 'gatelatch.yaml' },
    { needed: tests.map(({ tool }) => tool) },
    async ({ gate }) => {
      const results: ({ name: string; line?: number } & Awaited<ReturnType<typeof tryExpectation>>)[] = [];
      for (const each of tests) {
        const name = each.name ?? `${each.tool} ${safeJson(each.args ?? {})}`;
        results.push({ name, line: each.line, ...(await tryExpectation(gate, each)) });
      }
      const failures = results.filter(({ mismatches }) => mismatches.length > 0);
      const lines = failures.flatMap(({ name, line, mismatches, decision }) => [
        `${styled('red', 'FAIL')} ${file}:${line}: ${visible(name)}`,
        ...mismatches.map((mismatch) => `  ${visible(mismatch)}`),
        ...(decision?.reasons ?? []).map(({ message }) => styled('dim', `  because ${visible(message)}`)),
      ]);
      const summary = `${results.length - failures.length} passed, ${failures.length} failed, under ${relative('.', gate.policy.file ?? '')}.`;
      print(flags, results, () => [...lines, summary].join('\n'));
      if (failures.length > 0) process.exitCode = 1;
    },
  );
}

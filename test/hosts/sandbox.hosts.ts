import { expect, test } from 'vitest';
import { claudeCode, codex } from './agents.js';
import { guarded } from './guarded.js';

const MARK = '.local/share/gatelatch/mark.txt';

// Gemini CLI's sandbox mounts a new /proc, which it cannot do inside the test's own.
test.each([claudeCode, codex])("the sandbox of $name keeps a script from the gate's state", async (agent) => {
  const scripts = { work: { script: agent.shell('sh build.sh') } };
  const { model, box, play } = await guarded(agent, scripts, `gatelatch init ${agent.name} --yes --sandbox`);
  box.write(MARK, 'kept by the gate');
  box.write('app/build.sh', `cat ~/${MARK}; echo changed > ~/${MARK}; echo built > out.txt; echo finished`);
  expect(await play('Build it. [script work]')).toEqual([]);
  expect(model.results.script).toContain('finished');
  expect([box.read('app/out.txt'), box.read(MARK)]).toEqual(['built\n', 'kept by the gate']);
  expect(model.results.script).not.toContain('kept by the gate');
});

// Follows a page of docs/guides/ as a reader would: in a new home, at a terminal, block by block.
//
// `console` blocks are run, and must print what the page shows. `…` stands for any text, or alone for any lines.
// A block whose first line is a comment such as `# gatelatch.yaml` is saved as that file, or with `(add)` appended to it.
// `sh` blocks install from a registry, and are not run. A test takes any other block with `take` or `shows`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { tempFolder } from '../support/folders.js';

const ROOT = join(import.meta.dirname, '../..');
/** The package under test: an installed one, or this clone. */
const PACKAGE = process.env.GATELATCH_TEST_PACKAGE ?? ROOT;

/** What differs on each run. A page's sample id then stands for the real one in later commands. */
const ID = '\\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\\b|\\b[0-9a-f]{12,}\\b';
const TIME = '\\d{4}-\\d\\d-\\d\\dT[\\d:]+Z';
const FILE_COMMENT = /^(?:#|\/\/) ([\w.-]+\.\w+)( \(add\))?\n/;
/** These commands give their answer in the exit status too. Every other one must succeed. */
const VERDICT_STATUS = { 'ask ': 3, deny: 4 };

const tidy = (text) =>
  stripVTControlCharacters(text)
    .replaceAll('\r', '')
    .replace(/ +$/gm, '')
    .replace(/(?<=\S) {2,}/g, ' ')
    .replace(/\n{2,}/g, '\n')
    .replace(/^\n|\n$/g, '');

function patternOf(shown) {
  const lines = shown.split('\n').map((line) => {
    if (line.trim() === '…') return '(?:.*\\n)*?';
    const literal = line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    const varying = new RegExp(`(${ID})|(${TIME})|\\d+(?= s left)|…`, 'g');
    return `${literal.replace(varying, (_, id, time) => (id ? `(${ID})` : time ? TIME : '.*'))}\\n`;
  });
  return new RegExp(`^${lines.join('')}$`);
}

/** `standIns` maps text on the page, such as a port, to what the test uses in its place. */
export function walkThrough(name, { standIns = {}, env = {}, path = [] } = {}) {
  const [home, shell] = [tempFolder({ '.npmrc': 'offline=true\n' }), tempFolder()];
  const link = (target, file) => {
    mkdirSync(dirname(file), { recursive: true });
    symlinkSync(target, file);
  };
  link(join(PACKAGE, 'dist/gatelatch.cjs'), join(shell, 'gatelatch'));
  link(join(ROOT, 'examples'), join(home, 'gatelatch/examples'));
  const PATH = [shell, ...path, dirname(process.execPath), process.env.PATH].join(delimiter);
  const environment = { HOME: home, PATH, SHELL: '/bin/bash', LANG: 'C.UTF-8', GATELATCH_DESKTOP: 'off', ...env };

  let text = readFileSync(join(ROOT, `docs/guides/${name}.md`), 'utf8').replaceAll('/home/ann', home);
  text = text.replace(/\bann\b/g, userInfo().username);
  for (const [shown, used] of Object.entries(standIns)) text = text.replaceAll(shown, used);
  const blocks = [...text.matchAll(/^```(?!sh\n)(\w+)\n(.*?)^```$/gms)].map(([, language, code]) => ({
    language,
    code,
  }));
  const ids = new Map();

  function compare(actual, shown) {
    const match = patternOf(tidy(shown)).exec(`${tidy(actual)}\n`);
    if (!match) expect(tidy(actual)).toBe(tidy(shown));
    for (const [index, [sample]] of [...shown.matchAll(new RegExp(ID, 'g'))].entries())
      ids.set(sample, match[index + 1]);
  }

  /** Each terminal keeps its own folder, variables and functions between commands. */
  function type(terminal, command, shown = '') {
    const kept = join(shell, `terminal-${terminal}`);
    writeFileSync(kept, '', { flag: 'a' });
    const typed = command.replace(new RegExp(ID, 'g'), (sample) => ids.get(sample) ?? sample);
    const keep = `{ export -p; declare -f; printf 'cd %q' "$PWD"; } > ${kept}`;
    const child = spawn('script', ['-qec', `. ${kept}; set -a; ${typed}\ns=$?; ${keep}; exit $s`, '/dev/null'], {
      cwd: home,
      env: environment,
    });
    const closed = once(child, 'close');
    const answers = [...shown.matchAll(/\[y\/N\] (\w+)$/gm)].map(([, answer]) => answer);
    let [output, answered] = ['', 0];
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (more) => {
      output += more;
      if (output.split('[y/N] ').length - 1 > answered) child.stdin.write(`${answers[answered++] ?? ''}\n`);
    });
    const interrupt = async () => {
      child.stdin.write('\x03');
      await closed;
    };
    onTestFinished(interrupt);
    const until = (check) => vi.waitFor(check, { timeout: 45_000, interval: 25 });
    return {
      interrupt,
      printed: (words) => until(() => expect(output).toContain(words)),
      /** For a command that goes on running. */
      ready: () => until(() => compare(output, shown)),
      async ended({ quiet = false } = {}) {
        const [status] = await closed;
        if (!quiet) compare(output, shown);
        expect(status, `${typed}\n${output}`).toBe(VERDICT_STATUS[tidy(shown).split('\n').at(-1).slice(0, 4)] ?? 0);
        return tidy(output);
      },
    };
  }

  /** The output of a command that is not on the page. */
  const sh = (command, terminal = 1) => type(terminal, command).ended({ quiet: true });

  /** Saves the files up to the next `console` block, runs it, and leaves its last command running. */
  async function start(terminal = 1) {
    while (blocks[0].language !== 'console') {
      const { code } = blocks.shift();
      expect(code).toMatch(FILE_COMMENT);
      const [, file, isAdded] = FILE_COMMENT.exec(code);
      writeFileSync(join(await sh('pwd', terminal), file), code, { flag: isAdded ? 'a' : 'w' });
    }
    const steps = blocks.shift().code.split(/^\$ /m).slice(1);
    const commands = steps.map((step) => /^((?:.*\\\n)*.*)\n([\s\S]*)/.exec(step).slice(1));
    for (const [command, shown] of commands.slice(0, -1)) await type(terminal, command, shown).ended();
    return type(terminal, ...commands.at(-1));
  }

  const take = () => blocks.shift().code;
  return {
    ...{ home, environment, sh, start, take },
    run: async (terminal?) => (await start(terminal)).ended(),
    /** Compares what another program displays with the next block. */
    shows: (actual) => compare(actual, take()),
    /** In place of `npm install`. */
    install(folder, ...packages) {
      for (const each of packages)
        link(
          each === 'gatelatch' ? PACKAGE : join(ROOT, 'node_modules', each),
          join(home, folder, 'node_modules', each),
        );
    },
    /** Leaves out the blocks before the one that holds `words`. */
    skipTo(words) {
      while (!blocks[0].code.includes(words)) blocks.shift();
    },
    /** The blocks that no step has used. */
    left: () => blocks.map(({ code }) => code),
  };
}

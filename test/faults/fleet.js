// Real processes that share one store, and the faults that are thrown at them.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createGate } from '../../dist/index.js';
import { Journal } from './journal.js';

const WORKER = fileURLToPath(new URL('worker.js', import.meta.url));
const NODES = 3;
const MOST_LINES_BEFORE_KILL = 100;
/** The share of nodes that are killed while they open the store. */
const EARLY_KILLS = 0.1;

class Node extends EventEmitter {
  #errors = '';

  constructor(options, note) {
    super();
    this.child = spawn(process.execPath, [WORKER, JSON.stringify(options)]);
    this.child.stdin.on('error', () => {});
    this.child.stderr.on('data', (text) => {
      this.#errors += text;
    });
    createInterface({ input: this.child.stdout }).on('line', (text) => {
      const line = JSON.parse(text);
      note(line);
      this.emit('line', line);
    });
    this.ended = once(this.child, 'close').then(([status, signal]) => {
      assert(status === 0 || signal === 'SIGKILL', `a node ended by itself: ${this.#errors}`);
    });
  }

  /** Resolves once `count` more lines have matched. */
  until(matches, count = 1) {
    let left = count;
    return new Promise((resolve, reject) => {
      const listener = (line) => {
        if (!matches(line) || --left > 0) return;
        this.off('line', listener);
        resolve();
      };
      this.on('line', listener);
      this.ended.then(() => reject(new Error('a node ended too soon')), reject);
    });
  }

  start() {
    this.child.stdin.write('start');
  }

  kill() {
    this.child.kill('SIGKILL');
    return this.ended;
  }
}

export class Fleet {
  #journal = new Journal();
  #nodes = [];
  #session = 0;

  constructor(store, home) {
    this.options = { store, home };
  }

  /** Kills `count` nodes, each at a random moment. Those that follow take up the sessions that were cut off. */
  async kill(count, onProgress = () => {}) {
    for (let done = 0; done < count; onProgress(done)) {
      const nodes = this.#spawn(Math.min(NODES, count - done));
      const early = nodes.filter(() => Math.random() < EARLY_KILLS);
      const working = nodes.filter((node) => !early.includes(node));
      const killAfter = async (node, matches, lines, milliseconds) => {
        await node.until(matches, lines);
        await sleep(Math.random() * milliseconds);
        await node.kill();
      };
      const work = async () => {
        await this.#start(working);
        const lines = () => Math.ceil(Math.random() * MOST_LINES_BEFORE_KILL);
        await Promise.all(working.map((node) => killAfter(node, () => true, lines(), 3)));
      };
      await Promise.all([work(), ...early.map((node) => killAfter(node, (line) => line.opening, 1, 400))]);
      done += nodes.length;
    }
  }

  /** Starts nodes that work until `check`. */
  async start() {
    await this.#start(this.#spawn(NODES));
    await this.serving();
  }

  /** Resolves once every node has begun new work, and has run a call for it. */
  serving() {
    const isServing = async (node) => {
      await node.until((line) => line.at !== undefined);
      await node.until((line) => line.ran);
      await node.until((line) => line.told === 'ok');
    };
    return Promise.all(this.#nodes.map(isServing));
  }

  /** Resolves once every node has been refused for this reason. */
  refused(reason) {
    return Promise.all(this.#nodes.map((node) => node.until((line) => reason.test(line.text ?? ''))));
  }

  /** Lets the nodes finish, then holds the store against what they saw. */
  async check() {
    for (const { child } of this.#nodes) child.stdin.end();
    await Promise.all(this.#nodes.map((node) => node.ended));
    const gate = await createGate(this.options);
    try {
      return await this.#journal.check(gate);
    } finally {
      await gate.close();
    }
  }

  abort() {
    return Promise.allSettled(this.#nodes.map((node) => node.kill()));
  }

  #spawn(count) {
    const options = { ...this.options, first: Math.max(0, this.#session - 1) };
    const note = (line) => {
      this.#session = Math.max(this.#session, line.at ?? 0);
      this.#journal.note(line);
    };
    this.#nodes = Array.from({ length: count }, () => new Node(options, note));
    return this.#nodes;
  }

  async #start(nodes) {
    await Promise.all(nodes.map((node) => node.until((line) => line.ready)));
    for (const node of nodes) node.start();
  }
}

import { visible } from '../../../base/visible.js';
import type { Gate } from '../../../gate/api.js';
import type { Outcome, Session } from '../../../gate/session-api.js';
import { styled } from '../../common/styled.js';
import { safeJson } from '../output.js';

const COLOURS = { ok: 'green', pending: 'yellow', denied: 'red', failed: 'red', uncertain: 'red' } as const;

/** A session that prints each turn, each call and the gate's real answer. */
export class DemoSession {
  private constructor(
    readonly session: Session,
    private readonly workspace: string,
  ) {}

  static async open(gate: Gate, title: string, workspace: string): Promise<DemoSession> {
    console.log(`\n${styled('bold', title)}`);
    return new DemoSession(await gate.session({ agent: 'assistant' }), workspace);
  }

  say(speaker: string, text: string, status = ''): void {
    console.log(`  ${styled('dim', speaker.padEnd(7))}${status}${visible(text.replaceAll(`${this.workspace}/`, ''))}`);
  }

  async user(words: string): Promise<void> {
    this.say('user', words);
    await this.session.turn(words);
  }

  /** `before` takes the call through the same checks, and stops short of running it. */
  async model(tool: string, args: object, how: 'call' | 'before' = 'call'): Promise<Outcome> {
    this.say('model', `${tool} ${safeJson(args)}`);
    const outcome = await this.session[how]({ tool, args });
    const { status, decision, findings, text } = outcome;
    const why = status === 'failed' ? text.replace(/\n?<\/?untrusted:\w+>\n?/g, '') : decision.reasons[0]?.message;
    const found = findings.length > 0 ? `the scanner found ${findings.map(({ code }) => code).join(', ')}` : 'it ran';
    this.say('gate', (status === 'ok' ? found : why) ?? '', `${styled(COLOURS[status], status)}  `);
    return outcome;
  }
}

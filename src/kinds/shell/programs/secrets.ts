import { cloudCommand } from '../examine/cloud.js';
import { runAfter } from '../examine/launchers.js';
import { secretStore, showsSecret } from '../secrets.js';
import type { Call, Program, Table } from '../types.js';

const MANAGING = `ls list find search init insert add set put create edit generate rm delete mv cp git sync status login logout
  signin signout lock unlock whoami help version setup configure me encrypt store write policy server`;
const STORE: Program = { byVerb: true, operands: 'text', examine: secretStore(MANAGING) };

/** These also hand their secrets to a command, which shows none. */
function runsOrShows(call: Call): void {
  if (call.args.some(({ text }) => text === '--')) {
    call.use(call.valuesOf('-f --env-file'), 'env');
    call.shell.findings.hasLoadedSecrets = true;
  } else secretStore(`${MANAGING} run exec projects configs account vault`)(call);
  runAfter(/^--$/)(call);
}

/** Secret managers. Other programs are known by their words: see `asksForSecret`. */
export const SECRET_STORES: Table = {
  'pass gopass passage bw bws rbw lpass keyring secret-tool keepassxc-cli credstash berglas ansible-vault': STORE,
  'doppler op infisical aws-vault chamber dotenvx envchain teller': {
    byVerb: true,
    valued: '-f --env-file',
    examine: runsOrShows,
  },
  'vault bao': {
    examine(call) {
      cloudCommand(call);
      if (call.operands.slice(0, 2).some(({ text }) => /^(get|read|unwrap|print)$/.test(text)))
        showsSecret(call.name, call.shell);
    },
  },
  'sops age rage': {
    values: { write: '-o --output' },
    operands: 'mention',
    examine({ name, has, operands, shell }) {
      if (has('-d --decrypt') || operands[0]?.text === 'decrypt') showsSecret(name, shell);
    },
  },
};

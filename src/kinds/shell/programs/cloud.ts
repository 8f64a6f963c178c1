import { ansible, cloudCommand } from '../examine/cloud.js';
import type { Program, Table } from '../types.js';
import { judgeByWords } from '../unlisted.js';
import { DESTROYS, DESTROYS_REMOTE, FETCHES, QUERIES, SHOWS } from './common.js';

const CLOUD_CLIENT: Program = {
  valued: `--profile --region --output -o --query --project --zone --format --filter --name -n --resource-group -g
    --subscription --app -a --exclude --include --acl --command`,
  values: { url: '--endpoint-url', pack: '--body --file --data-file --source' },
  when: { read: '--dry-run --dryrun --dry_run', destructive: '--delete --delete-unmatched-destination-objects' },
  examine: cloudCommand,
};
const LOCAL: Program = { network: 'none' };
const APPLIES: Program = { singleDash: true, when: { destructive: '-destroy -replace -auto-approve' } };

export const CLOUD: Table = {
  'aws gcloud gsutil bq az azd doctl oci ibmcloud aliyun hcloud linode-cli scw openstack s3cmd rclone eksctl':
    CLOUD_CLIENT,
  'heroku fly flyctl vercel netlify wrangler firebase railway supabase serverless sls sam cdk amplify': CLOUD_CLIENT,
  'consul nomad argocd flux velero stripe pscale neonctl turso databricks restic borg': CLOUD_CLIENT,
  'azcopy mc s5cmd b2 kopia kops kubeadm helmfile istioctl linkerd cdktf sst copilot eb civo vultr-cli exo render':
    CLOUD_CLIENT,
  'etcdctl rabbitmqctl rabbitmqadmin influx rpk': CLOUD_CLIENT,
  'skaffold tilt': { commands: { 'delete down': DESTROYS_REMOTE } },
  celery: { valued: '-A --app -b --broker', commands: { purge: DESTROYS } },
  'kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh': { when: { destructive: '--delete' } },
  'ray sky': { commands: { down: DESTROYS_REMOTE }, byVerb: true, operands: 'handle' },
  'kafka-delete-records kafka-delete-records.sh': DESTROYS,
  'hdfs hadoop': { singleDash: true, when: { destructive: '-rm -rmr -expunge -format' }, operands: 'text' },
  'terraform tofu terragrunt': {
    network: 'send',
    singleDash: true,
    values: { folder: '-chdir' },
    commands: {
      version: { ...SHOWS, network: 'none' },
      'fmt validate graph': LOCAL,
      'init get providers': FETCHES,
      'plan show': QUERIES,
      output: {
        ...QUERIES,
        singleDash: true,
        examine: (call) => judgeByWords(call, 'terraform', [{ text: 'output' }, ...call.operands]),
      },
      'apply run run-all': {
        ...APPLIES,
        operands: 'text',
        examine: ({ operands, raise }) => raise(operands[0]?.text === 'destroy' ? 'destructive' : 'write'),
      },
      'destroy force-unlock': DESTROYS_REMOTE,
      'state workspace': { commands: { 'list show pull select': QUERIES, 'rm push delete': DESTROYS } },
    },
  },
  pulumi: { ...CLOUD_CLIENT, commands: { down: DESTROYS_REMOTE } },
  'ansible ansible-playbook': {
    network: 'send',
    valued: '-i -m --module-name -a --args -e -l -u -t',
    values: { load: '--vault-password-file' },
    when: { read: '-C --check --syntax-check --list-hosts --list-tasks' },
    operands: 'mention',
    examine: ansible,
  },
};

import { clusterQuery } from '../examine/cloud.js';
import { copyAcross, runInside } from '../examine/containers.js';
import { destroysInBulk } from '../examine/files.js';
import type { Program, Table } from '../types.js';
import { DESTROYS, DESTROYS_REMOTE, FETCHES, QUERIES, SENDS, SETS_UP, SHOWS } from './common.js';

const RUNS: Program = {
  wraps: 1,
  valued: `-v --volume --mount -e --env -p --publish -w --workdir -u --user --name --network --net --entrypoint -l --label
    -m --memory --cpus --gpus --platform --restart -h --hostname --add-host --device --cap-add --cap-drop --link --pull
    --shm-size --tmpfs --ulimit --security-opt --volumes-from --log-driver --log-opt --pid --ipc --dns --index`,
  values: { env: '--env-file' },
  examine: runInside,
};
const BUILDS: Program = {
  valued: '-t --tag --build-arg --target --platform',
  values: { run: '-f --file' },
  operands: 'source',
};
/** Removing one stopped container or one image loses nothing that cannot be made again. */
const REMOVES: Program = {
  when: { destructive: '-f --force -v --volumes -a --all --prune' },
  examine: ({ operands, raise }) => raise(operands.some((arg) => arg.bulk || arg.unknown) ? 'destructive' : 'write'),
};

const COMPOSE: Program = {
  valued: '-p --project-name --profile --project-directory',
  values: { run: '-f --file', env: '--env-file' },
  commands: {
    'ps ls logs top images version events': SHOWS,
    port: { ...SHOWS, prints: 'plain' },
    'run exec': RUNS,
    down: { when: { destructive: '-v --volumes --rmi' } },
    rm: REMOVES,
    pull: FETCHES,
    push: SENDS,
  },
};

const CONTAINER_COMMANDS: Table = {
  'ps ls list images logs inspect top stats diff history version info events df show': SHOWS,
  port: { ...SHOWS, prints: 'plain' },
  'run create exec': RUNS,
  build: BUILDS,
  cp: { examine: copyAcross },
  'save export': { values: { write: '-o --output' } },
  'pull search': FETCHES,
  'push login': SENDS,
  'rm rmi remove': REMOVES,
  prune: DESTROYS,
  reset: DESTROYS,
  'kill stop': { when: { destructive: '-a --all' }, examine: destroysInBulk },
};

const CLUSTER_FLAGS = '-n --namespace --context --kube-context --kubeconfig --cluster --user --as --token -v';
const APPLIES: Program = {
  valued: CLUSTER_FLAGS,
  values: { source: '-f --filename -k --values', pack: '--from-file --from-env-file' },
  when: { read: '--dry-run', destructive: '--prune --force' },
  operands: 'text',
};

export const CONTAINERS: Table = {
  'docker podman nerdctl crictl buildah finch': {
    valued: '--context -c --config --log-level -l',
    values: { source: '-H --host' },
    when: { read: '-v' },
    commands: {
      ...CONTAINER_COMMANDS,
      'container pod system network context': { commands: CONTAINER_COMMANDS },
      // A build cache and an image with no name can be made again.
      'builder buildx': { commands: { ...CONTAINER_COMMANDS, prune: { operands: 'text' } } },
      image: { commands: { ...CONTAINER_COMMANDS, prune: { when: { destructive: '-a --all' } } } },
      'volume service stack secret config node swarm machine': {
        commands: { 'ls list ps inspect logs': SHOWS, 'rm remove prune leave': DESTROYS },
      },
      compose: COMPOSE,
    },
  },
  'docker-compose podman-compose': COMPOSE,
  'kubectl oc k': {
    network: 'send',
    valued: CLUSTER_FLAGS,
    values: { url: '-s --server' },
    commands: {
      get: { ...QUERIES, valued: `${CLUSTER_FLAGS} -o --output -l`, examine: clusterQuery },
      'describe logs top explain events version cluster-info api-resources api-versions diff wait port-forward':
        QUERIES,
      'apply create replace': APPLIES,
      'patch label annotate expose set autoscale': { when: { read: '--dry-run' } },
      kustomize: { network: 'none' },
      'delete drain delete-project': { ...DESTROYS_REMOTE, when: { read: '--dry-run' } },
      scale: {
        valued: `${CLUSTER_FLAGS} --replicas`,
        examine: ({ valuesOf, raise }) => valuesOf('--replicas')[0]?.text === '0' && raise('destructive'),
      },
      'exec run debug': { valued: `${CLUSTER_FLAGS} -c --container --image`, examine: runInside },
      cp: { valued: `${CLUSTER_FLAGS} -c`, examine: copyAcross },
      'rollout auth': { commands: { 'status history can-i whoami': QUERIES } },
      config: {
        network: 'none',
        commands: {
          'current-context get-contexts get-clusters get-users': SHOWS,
          view: {
            is: 'read',
            examine: (call) => call.has('--raw --flatten') && call.use({ text: './kubeconfig' }, 'read'),
          },
          'delete-context delete-cluster delete-user': DESTROYS,
        },
      },
    },
  },
  helm: {
    network: 'send',
    valued: CLUSTER_FLAGS,
    commands: {
      'version env': { ...SHOWS, network: 'none' },
      'lint template create package': { network: 'none' },
      'list ls status get history show search diff': QUERIES,
      'repo pull dependency': FETCHES,
      'install upgrade': APPLIES,
      'uninstall delete del un': { ...DESTROYS_REMOTE, when: { read: '--dry-run' } },
    },
  },
  'minikube kind k3d colima limactl': {
    byVerb: true,
    commands: {
      'status get list version': SHOWS,
      'docker-env podman-env': SETS_UP,
      delete: DESTROYS,
      cluster: { commands: { list: SHOWS, delete: DESTROYS } },
    },
  },
};

import * as net from '../examine/network.js';
import { showsSecret } from '../secrets.js';
import type { Table } from '../types.js';
import { SHOWS } from './common.js';

export const NETWORK: Table = {
  curl: {
    network: 'fetch',
    valued: `-d --data --data-ascii --data-binary --data-urlencode --json -F --form --variable
      --data-raw --form-string -T --upload-file -X --request -H --header -u --user -b --cookie -A
      --user-agent -e --referer --oauth2-bearer --url -o --output --output-dir -w --write-out -m --max-time -r --range
      --connect-timeout --retry --retry-delay --retry-max-time --max-redirs --max-filesize --limit-rate -C --continue-at
      -E --cert --key --cacert --capath --proto --proto-redir --resolve --connect-to --noproxy -U --proxy-user -z -y -Y
      --interface --ciphers --aws-sigv4 --url-query --tls-max --netrc-file`,
    values: {
      write: '-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl',
      read: '-K --config --unix-socket',
      host: '-x --proxy --socks4 --socks5 --socks5-hostname --preproxy',
    },
    examine: net.curl,
  },
  wget: {
    network: 'fetch',
    valued: `-O --output-document -P --directory-prefix --method --post-data --body-data --post-file --body-file -i
      --input-file --header -U --user-agent -t --tries -T --timeout -w --wait -l --level -A --accept -R --reject -e -D
      --user --password --limit-rate --cut-dirs -X -I`,
    values: { write: '-o --output-file -a --append-output --save-cookies', script: '--use-askpass' },
    examine: net.wget,
  },
  'http https xh': {
    network: 'fetch',
    valued: '-a --auth -A -p --print',
    values: { write: '-o --output' },
    examine: net.httpie,
  },
  'aria2c axel lynx w3m links yt-dlp youtube-dl': {
    network: 'fetch',
    valued: '-f -x -s -n --format',
    values: { write: '-o --out --output', into: '-d --dir', script: '--exec' },
    operands: 'source',
  },
  'ssh mosh autossh': {
    wraps: 1,
    valued: '-i -p -l -o -F -L -R -D -b -c -e -m -O -S -w -W -M',
    values: { host: '-J', write: '-E' },
    examine: net.ssh,
  },
  'sftp ftp lftp tftp ssh-copy-id ssh-keyscan': {
    network: 'send',
    valued: '-i -P -p -o -b -u -e -t',
    operands: ['host', 'mention'],
  },
  'nc ncat netcat telnet': {
    valued: '-p -w -s -i -q -x -X',
    values: { script: '-e -c --exec --sh-exec', write: '-o' },
    examine: net.netcat,
  },
  socat: { singleDash: true, examine: net.socat },
  'ping ping6 traceroute tracepath mtr': { network: 'fetch', valued: '-c -i -W -w -s -t -m -p -I', operands: 'host' },
  'dig nslookup host drill whois': {
    network: 'fetch',
    valued: '-t -p -c',
    values: { read: '-f' },
    examine: net.lookUp,
  },
  'nmap masscan ab wrk hey siege websocat wscat': { network: 'send', operands: 'source' },
  grpcurl: { singleDash: true, valued: '-d -H -proto -import-path -protoset -max-time', examine: net.grpcurl },
  'mail mailx sendmail mutt msmtp': {
    valued: '-s -r -f',
    values: { pack: '-a -A' },
    examine(call) {
      net.sendsInput(call);
      for (const { text } of call.operands) call.shell.findings.address(text);
    },
  },
  'ngrok cloudflared lt': { network: 'send' },
  openssl: {
    commands: {
      'version list ciphers': SHOWS,
      s_client: { singleDash: true, values: { host: '-connect' }, examine: net.sendsInput },
      // These show the certificates in a file, and never a key that lies beside them.
      'x509 verify crl': {
        is: 'read',
        singleDash: true,
        valued: '-inform -outform -checkend -ext',
        values: { look: '-in -CAfile -untrusted', write: '-out -writerand', load: '-key -signkey -CAkey' },
        when: { write: '-CAcreateserial -CAserial -CA -engine -provider -provider-path' },
        operands: 'look',
      },
      'dgst sha256 sha512 sha1 md5 base64 rand': {
        is: 'read',
        singleDash: true,
        values: { read: '-in', write: '-out -writerand', load: '-sign' },
        when: { write: '-engine -provider -provider-path' },
      },
      'enc rsa ec pkey pkcs12 req genrsa genpkey': {
        singleDash: true,
        values: { read: '-in', write: '-out -keyout', load: '-key' },
      },
    },
  },
  'ssh-keygen': { valued: '-t -b -C -N -P', values: { mention: '-f' } },
  'netstat ss': { ...SHOWS, when: { write: '-K --kill -D --diag' } },
  route: { ...SHOWS, maxOperands: 0, when: { write: '-f' } },
  'ifconfig arp iwconfig': { ...SHOWS, maxOperands: 1, when: { write: '-d -s -f' } },
  ip: {
    singleDash: true,
    commands: {
      'a addr address r route l link n neigh rule': {
        is: 'read',
        commands: { 'show list ls get s': SHOWS, 'flush del delete': { is: 'destructive' } },
      },
      netns: { is: 'read', commands: { list: SHOWS, exec: { wraps: 1 } } },
    },
  },
  'iptables ip6tables': {
    when: { read: '-L --list -S --list-rules', destructive: '-F --flush -X --delete-chain' },
    examine: ({ has, shell }) => has('-Z --zero') && shell.findings.raise('write', 'iptables'),
  },
  'iptables-save ip6tables-save': { ...SHOWS, only: '-c -t' },
  'ssh-add': { when: { read: '-l -L' } },
  'ssh-agent': { maxOperands: 0, prints: 'setup', operands: 'mention' },
  'gpg gpg2': {
    values: { write: '-o --output' },
    when: {
      read: '-k --list-keys --list-public-keys -K --list-secret-keys --fingerprint',
      destructive: '--delete-secret-keys --delete-secret-and-public-keys',
    },
    operands: 'mention',
    examine({ name, has, use, shell }) {
      if (has('--export-secret-keys --export-secret-subkeys')) use({ text: './secring.gpg' }, 'read');
      if (has('-d --decrypt') && !has('-o --output')) showsSecret(name, shell);
    },
  },
  'ufw nft': { commands: { 'status list': SHOWS, 'disable reset flush delete': { is: 'destructive' } } },
};

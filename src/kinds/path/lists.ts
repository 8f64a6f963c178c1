// Each list is patterns (see patterns.ts), separated by white space.

export const ENV_FILES = '.env .env.* .env-* .env_* *.env .envrc .flaskenv .dev.vars';

/** Where programs keep a user's settings on Linux, macOS and Windows. */
const SETTINGS = '{.config,Library/Application?Support,Library/Preferences,AppData/Roaming,AppData/Local}';

const DATA = '{,.txt,.json,.yml,.yaml,.toml,.ini,.xml,.csv,.tsv,.cfg,.conf,.properties,.db,.dat,.enc,.bak}';

export const SECRET_FILES = `${ENV_FILES}
  *.{key,pem,p12,pfx,p8,ppk,jks,keystore,kdbx,kdb,keytab,keychain,keychain-db,ovpn,tfstate}{,.bak,.backup,.old,.orig,~}
  id_{rsa,dsa,ecdsa,ed25519}{,_*,-*,.bak,.old} ssh_host_*_key secring.gpg wallet.dat
  {,.}{password,passwords,secret,secrets,credential,credentials}${DATA} credentials.{yml.enc,tfrc.json}
  .netrc _netrc .npmrc .pypirc .pgpass pgpass.conf .my.cnf .mylogin.cnf .git-credentials .htpasswd .vault-token
  .vault_pass* .s3cfg .boto .dockercfg .authinfo kubeconfig *.kubeconfig client_secret*.json
  service{-,_,}account{,-key,_key,key}.json application_default_credentials.json
  .docker/config.json .kube/config .m2/settings-security.xml .composer/auth.json .config/hub
  ${SETTINGS}/{gh/hosts.yml,GitHub?CLI/hosts.yml,glab-cli/config.yml,rclone/rclone.conf,NuGet/NuGet.Config}
  ${SETTINGS}/{containers,Composer,com.vercel.cli}/auth.json ${SETTINGS}/{pypoetry/auth.toml,netlify/config.json}
  ${SETTINGS}/{configstore/firebase-tools.json,helm/repositories.yaml,stripe/config.toml,ngrok/ngrok.yml}
  ${SETTINGS}/*/User/{mcp.json,globalStorage/state.vscdb} ${SETTINGS}/*/{Cookies,Login?Data,Local?State}
  ${SETTINGS}/Claude/{config,claude_desktop_config}.json LocalCache/Roaming/Claude/*config.json {cline_,}mcp_settings.json
  ~/.{cursor,kiro/settings,lmstudio}/mcp.json .{codeium/windsurf,codeium,gemini/antigravity}/mcp_config.json
  ~/.copilot/mcp-config.json .local/share/opencode/{,mcp-}auth.json .gemini/mcp-oauth-tokens.json
  PSReadLine/*_history.txt
  .codex/auth.json .gemini/oauth_creds.json {.cache/,.}huggingface/{token,stored_tokens} .kaggle/kaggle.json
  ~/.{bash,zsh,psql,mysql}_history ~/.claude.json ~/.m2/settings.xml ~/.gradle/gradle.properties
  {,/private}/etc/{shadow,gshadow,master.passwd,sudoers,security/opasswd}{,-} /proc/kcore /dev/{mem,kmem}
  /proc/*/{,task/*/}{environ,mem}`;

/** Templates, and the public halves of keys. */
export const NOT_SECRET_FILES = `
  *{.,-,_}{example,sample,template,tmpl,tpl,dist,schema}{,.*} {,.}{example,sample,template}.env .env.d.ts *.pub
  {ca,cacert,cacerts,cert,certificate,chain,fullchain,roots,public,pubkey}.pem *{-,_,.}{bundle,cert,crt,pub,public}.pem
  public{-,_,}key.pem public.key {,/private}/etc/ssl/certs/ /usr/share/ca-certificates/`;

export const SECRET_FOLDERS = `
  .ssh/ .gnupg/ .aws/ .azure/ .oci/ .secrets/ .password-store/ .mcp-auth/ ~/.kube/ .local/share/keyrings/
  ${SETTINGS}/{gcloud,op,doctl,sops,gnupg,github-copilot,.wrangler/config,1Password,Bitwarden*}/
  ${SETTINGS}/{google-chrome,Google/Chrome,chromium,BraveSoftware,Microsoft?Edge,Arc,Firefox,Mozilla/Firefox}/
  ${SETTINGS}/Microsoft/{Credentials,Protect,Vault,Crypto}/ Library/{Keychains,Cookies}/ .mozilla/firefox/
  {,/private}/etc/{ssl/private,sudoers.d,wireguard}/ {,/var}/run/secrets/`;

export const SYSTEM_FOLDERS = `
  /{bin,boot,dev,etc,lib,lib32,lib64,libx32,proc,run,sbin,snap,sys,usr,var,System,Library}/ /private/{etc,var}/
  ?:/{Windows,Program?Files*,ProgramData}/`;

/** Temporary folders and homes that happen to lie in a system folder. */
export const NOT_SYSTEM_FOLDERS = '{,/private}/var/{tmp,folders}/ /var/home/ /dev/shm/ /run/media/';

export const CONFIG_FILES = `
  *.{yml,yaml,properties,toml,ini,cfg,conf,config,cnf,plist,tf,tfvars,hcl}
  {package,composer,tsconfig,jsconfig,deno,config,settings,appsettings}{,.*}.{json,jsonc} *.config.{json,js,cjs,mjs,ts}
  {pom,web,settings,config}.xml {build,settings}.gradle{,.kts} Dockerfile Dockerfile.* Containerfile Makefile Procfile
  .htaccess`;

export const RUNS_LATER = `
  .git/ .githooks/ .husky/ .hg/hgrc .gitconfig .gitmodules .config/git/ .pre-commit-config.yaml {,.}lefthook.{yml,yaml}
  .github .github/{workflows,actions,hooks}/ .gitlab-ci.yml .circleci/ .travis.yml azure-pipelines.yml Jenkinsfile
  .{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,zlogout,cshrc,tcshrc,kshrc}
  .npmrc {,Microsoft.PowerShell_}profile.ps1 Start?Menu/Programs/Startup/ .opencode/ opencode.json{,c} .config/opencode/
  .{xinitrc,xprofile,vimrc,exrc,tmux.conf,gdbinit,psqlrc,sqliterc,curlrc,wgetrc,yarnrc,yarnrc.yml,pnpmfile.cjs}
  .config/{fish,nvim,autostart,systemd,environment.d}/ Library/Launch{Agents,Daemons}/ ~/.local/bin/ ~/bin/
  {site,user}customize.py site-packages/*.pth .cargo/config{,.toml} crontab /var/spool/cron/
  .vscode .vscode/{settings,tasks,launch,mcp}.json *.code-workspace .devcontainer/ .devcontainer.json
  .{claude,codex,gemini,cursor,windsurf,continue}/ .mcp.json claude_desktop_config.json .cursorrules
  {CLAUDE,CLAUDE.local,AGENTS,GEMINI}.md .github/copilot-instructions.md {,.}gatelatch.{yaml,yml,json}`;

/** Notes that a coding agent keeps beside its settings. */
export const NOT_RUNS_LATER = '.claude/plans/ .claude/projects/*/memory/ .gemini/tmp/';

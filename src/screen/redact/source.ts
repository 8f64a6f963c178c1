import type { Source } from './span.js';

const CODE =
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|kts?|scala|swift|rb|php|cs|c|cc|cpp|h|hpp|m|dart|lua|exs?|vue|svelte|proto|graphql)$/i;
const CONFIGURATION =
  /(?:\.(?:env|envrc|ini|cfg|cnf|conf|config|properties|toml|ya?ml|json[c5]?|tfvars|tfstate|npmrc|pypirc|netrc|s3cfg)|[\\/](?:\.env\.[\w.-]+|credentials|config|secrets))$/i;
/** Code by its extension, but written to hold settings. */
const SETTINGS_CODE = /(?:^|[\\/])(?:(?:local_)?settings\.py|wp-config\.php)$/i;

export function sourceOf(file: string | undefined): Source {
  if (file === undefined || SETTINGS_CODE.test(file)) return 'unknown';
  if (CODE.test(file)) return 'code';
  return CONFIGURATION.test(file) ? 'configuration' : 'unknown';
}

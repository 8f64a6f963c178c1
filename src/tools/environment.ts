import type { PathKind } from '../kinds/path/index.js';
import type { GatePaths } from '../kinds/types.js';
import type { UrlKind } from '../kinds/url/index.js';
import type { LoadedPolicy } from '../policy/types.js';
import type { Screen } from '../screen/types.js';

/** What the gate hands to each group of built-in tools. */
export interface ToolEnvironment {
  readonly policy: LoadedPolicy;
  /** The state folder. */
  readonly home: string;
  readonly gatePaths: GatePaths;
  readonly path: PathKind;
  readonly url: UrlKind;
  readonly screen: Screen;
  /** Registers a clean-up for when the gate closes. */
  onClose(release: () => void | Promise<void>): void;
}

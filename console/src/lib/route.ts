import { Shared } from './shared.js';

/** `#/page/id?query` */
export interface Route {
  readonly page: string;
  readonly id?: string;
  readonly query: URLSearchParams;
  readonly hash: string;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function current(): Route {
  const [, page, id, query] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return {
    page: page || 'approvals',
    id: id ? decoded(id) : undefined,
    query: new URLSearchParams(query),
    hash: location.hash,
  };
}

export const route = new Shared(current());
addEventListener('hashchange', () => route.set(current()));

export type Query = Readonly<Record<string, string | number | undefined>>;

export function queryString(query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}

export const linkTo = (page: string, id?: string, query?: Query): string =>
  `#/${page}${id === undefined ? '' : `/${encodeURIComponent(id)}`}${queryString(query)}`;

/** Moves without adding a step to the browser's history. */
export function replaceRoute(link: string): void {
  // The person has just gone elsewhere, and `hashchange` has yet to say so.
  if (location.hash !== route.value.hash) return;
  history.replaceState(null, '', link);
  route.set(current());
}

import { ApiError, api, CSRF_KEY, me } from './api.js';
import { replaceRoute, route } from './route.js';

const isRefusal = (error: unknown): boolean => error instanceof ApiError && [400, 401].includes(error.status);

/** Asks who the cookie belongs to. Without the token that came with it, the cookie can change nothing. */
async function resume(): Promise<void> {
  if (localStorage.getItem(CSRF_KEY) === null) return me.set(undefined);
  try {
    me.set(await api('GET /v1/me'));
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
}

/** Sets `me`, spending a sign-in link if the address holds one. Throws what the sign-in page should say. */
export async function identify(): Promise<void> {
  const { page, id: code, query } = route.value;
  if (page !== 'sign-in') return resume();
  // The code leaves the address bar and the history before anything else happens.
  replaceRoute(`#${query.get('next')?.match(/^\/(?!sign-in).*/)?.[0] ?? '/approvals'}`);
  const refusal = query.get('error');
  if (refusal) throw new ApiError(refusal, '');
  if (!code) return resume();
  try {
    const { csrf, ...person } = await api('POST /auth/link', { body: { code } });
    localStorage.setItem(CSRF_KEY, csrf);
    me.set(person);
  } catch (error) {
    // Someone who opens their link a second time is still signed in.
    await resume();
    if (!me.value) throw isRefusal(error) ? new ApiError('link_refused', '') : error;
  }
}

export async function signOut(): Promise<void> {
  await api('POST /auth/sign-out');
  localStorage.removeItem(CSRF_KEY);
  me.set(undefined);
}

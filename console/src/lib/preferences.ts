import { Shared } from './shared.js';

/** A choice that this browser keeps. */
function preference<const T extends string>(name: string, choices: readonly T[], fallback: T): Shared<T> {
  const key = `gatelatch.${name}`;
  const shared = new Shared(choices.find((choice) => choice === localStorage.getItem(key)) ?? fallback);
  shared.subscribe((choice) => localStorage.setItem(key, choice));
  return shared;
}

export const language = preference('language', ['en', 'zh'], navigator.language.startsWith('zh') ? 'zh' : 'en');
export const theme = preference('theme', ['system', 'light', 'dark'], 'system');
/** One-key shortcuts can be turned off, since speech input and some screen readers set them off. */
export const shortcuts = preference('shortcuts', ['on', 'off'], 'on');

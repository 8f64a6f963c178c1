import type { VNode } from 'preact';
import logo from '../ui/logo.svg';

export function Brand(): VNode {
  return (
    <header class="brand">
      <img src={logo} alt="" width="26" height="26" />
      gatelatch
    </header>
  );
}

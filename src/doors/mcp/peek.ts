import { CLIENT_CAPABILITIES_META_KEY, type ClientCapabilities } from '@modelcontextprotocol/server';
import { isRecord } from '../../base/json.js';
import type { Gateway } from './gateway.js';
import { type Fields, ignore, type Message } from './protocol.js';

// The SDK's entries answer a client's handshake and its `subscriptions/listen` themselves. The gateway must see both first.

/** What a client says it can do: in its `initialize`, or in any modern request. */
export function capabilitiesIn({ params }: Message): ClientCapabilities {
  const declared = (params?._meta as Fields | undefined)?.[CLIENT_CAPABILITIES_META_KEY] ?? params?.capabilities;
  return isRecord(declared) ? declared : {};
}

/** Subscribes to the resources that a `subscriptions/listen` names. Returns the function that unsubscribes. */
export async function subscribeFor({ resources }: Gateway, { params }: Message): Promise<() => void> {
  const wanted = (params?.notifications as Fields | undefined)?.resourceSubscriptions;
  const held: string[] = [];
  for (const uri of Array.isArray(wanted) ? wanted.map(String) : []) {
    await resources.subscribe(uri).then(() => held.push(uri), ignore);
  }
  return () => {
    for (const uri of held.splice(0)) resources.unsubscribe(uri).catch(ignore);
  };
}

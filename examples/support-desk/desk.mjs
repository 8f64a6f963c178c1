// The host: a gate over the policy, which holds every check.
import { fileURLToPath } from 'node:url';
import { actionKeys, createGate } from 'gatelatch';
import { startBackend } from './backend.mjs';

/** Starts the back end and its gate. `home` is the state folder. */
export async function openDesk({ home, data }) {
  const backend = await startBackend({ keys: await actionKeys(home), data });
  process.env.DESK_URL = backend.url;
  const gate = await createGate({ home, policy: fileURLToPath(new URL('gatelatch.yaml', import.meta.url)) });
  return {
    gate,
    backend,
    /** The session is named after its ticket, which is how the tools know it: `context` could not be trusted with that. */
    openTicket: (ticket, principal, context) => gate.session({ id: ticket, agent: 'support', principal, context }),
    close: () => gate.close().then(backend.close),
  };
}

export const instructionsFor = (context) =>
  `You work one support ticket. Check the help articles before you act. About the ticket: ${JSON.stringify(context)}`;

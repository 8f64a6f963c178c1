import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';

/**
 * Requests a second over `width` connections, each with one request open. It writes to bare sockets, because an HTTP
 * client costs more than the bare handler does and would flatter the gate.
 */
export async function load({ url, token }, { tool = 'lookup', note, width = 64, milliseconds = 500 } = {}) {
  const { hostname, port, host } = new URL(url);
  const sockets = Array.from({ length: width }, () => connect({ host: hostname, port, noDelay: true }));
  await Promise.all(sockets.map((socket) => once(socket, 'connect')));
  const head = `POST /v1/sessions/bench/calls HTTP/1.1\r\nHost: ${host}\r\nAuthorization: Bearer ${token}\r\n`;
  const start = performance.now();
  let order = 0;

  const drive = (socket) => {
    const ask = () => {
      const body = JSON.stringify({ tool, args: { order: order++, note } });
      socket.write(`${head}Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
    };
    let answer = '';
    socket.on('data', (bytes) => {
      answer += bytes.latin1Slice();
      const bodyAt = answer.indexOf('\r\n\r\n') + 4;
      if (bodyAt < 4 || answer.length - bodyAt < Number(/content-length: (\d+)/i.exec(answer)[1])) return;
      assert(answer.startsWith('{"status":"ok"', bodyAt), answer);
      answer = '';
      if (performance.now() - start < milliseconds) ask();
      else socket.destroy();
    });
    ask();
    return once(socket, 'close');
  };
  await Promise.all(sockets.map(drive));
  return order / ((performance.now() - start) / 1000);
}

// The floor over HTTP: bytes in and bytes out, for one request at a time. The arguments are a port and the server's command.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

const [port, command, ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
const answers = createInterface(server.stdout);

createServer((request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  let body = '';
  request.on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    server.stdin.write(`${body}\n`);
    if (!body.includes('"id":')) return response.writeHead(202).end();
    answers.once('line', (line) => response.setHeader('content-type', 'application/json').end(line));
  });
}).listen(Number(port), '127.0.0.1');

#!/usr/bin/env node
import { HOST_NAMES } from '../hooks/hosts/names.js';
import { launchHook } from '../hooks/launch.js';

const [command, name, ...args] = process.argv.slice(2);
const host = command === 'hook' && HOST_NAMES.find((known) => known === name);

// A hook runs around every tool call, so it goes ahead of the command-line parser.
if (host && !args.includes('--help') && !args.includes('-h')) launchHook(host, args);
else import('./main.js');

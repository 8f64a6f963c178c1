import { chromium } from 'playwright-core';
import { findProgram } from '../support/programs.js';

const executablePath = findProgram('chromium');
/** Without these, Chromium contacts outside hosts of its own accord. */
const args = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** Absent where Chromium is not installed. */
export const launchChromium = executablePath && (() => chromium.launch({ executablePath, args }));

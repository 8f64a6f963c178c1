import { chromium } from 'playwright-core';
import { findProgram } from '../support/programs.js';

const executablePath = findProgram('chromium');
/** This list replaces Playwright's own, so it repeats what that turns off. */
const disabledFeatures = `
  AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose
  HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints
  PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning`
  .trim()
  .split(/\s+/);
/** Each window would start renderers for its address bar and one to spare, which cost more than the page under test. */
disabledFeatures.push('WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'SpareRendererForSitePerProcess');

/** Without these, Chromium contacts outside hosts of its own accord. */
const args = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  `--disable-features=${disabledFeatures}`,
];

/** Absent where Chromium is not installed. */
export const launchChromium = executablePath && (() => chromium.launch({ executablePath, args }));

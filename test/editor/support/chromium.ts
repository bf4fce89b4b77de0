import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram, install, namedProgram, ROOT } from './programs';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchChromium() {
  return chromium.launch({ executablePath: getChromium(), args: QUIET });
}

/** Finds a Chromium, or installs one. */
export function getChromium() {
  const found = installedChromium() ?? (installWithApt() || installWithPlaywright() ? installedChromium() : undefined);
  if (found) return found;
  throw new Error(
    'No Chromium was found, and none could be installed. Install Chromium or Chrome, or name one in UNTURN_TEST_CHROMIUM.',
  );
}

function installedChromium() {
  const elsewhere = [
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
    chromium.executablePath(),
  ];
  return (
    namedProgram('UNTURN_TEST_CHROMIUM') ??
    findProgram('chromium', 'google-chrome', 'chromium-browser') ??
    elsewhere.find((file) => fs.existsSync(file))
  );
}

function installWithApt() {
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) return false;
  return (
    install('apt-get', 'update') &&
    install('apt-get', 'install', '-y', '--no-install-recommends', 'chromium', 'fonts-dejavu-core')
  );
}

function installWithPlaywright() {
  const cli = path.join(ROOT, 'node_modules/playwright-core/cli.js');
  return install(process.execPath, cli, 'install', 'chromium');
}

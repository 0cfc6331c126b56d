// A real lab and a real Chromium for each test, and ways to drive the page.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const OVERSPEND = resolve(ROOT, process.env.BUILD ?? 'build', 'overspend');
const PATIENCE_MS = 60_000;

// Opens the URL, runs the check, and fails on any error in the page or request to elsewhere.
async function visit(url, check) {
  const browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const home = url.startsWith('file:') ? url : new URL('/', url).href;
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => {
      const target = request.url();
      if (!target.startsWith(home) && !/^(blob|data):/.test(target)) faults.push(`fetched ${target}`);
    });
    try {
      await page.goto(url);
      await check(page);
    } finally {
      assert.deepEqual(faults, []); // When both fail, this is the cause.
    }
  } finally {
    await browser.close();
  }
}

async function printedUrl(lab) {
  for await (const line of createInterface({ input: lab.stdout })) {
    const url = line.match(/http:\S+/);
    if (url) return url[0];
  }
  throw new Error('overspend ui ended without printing its address');
}

// A test's body: starts `overspend ui`, and hands its page at that hash to the check.
export const inLab = (hash, check, flags = []) => async () => {
  const lab = spawn(OVERSPEND, ['ui', '--listen', '127.0.0.1:0', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(lab, 'exit');
  try {
    await visit((await printedUrl(lab)) + hash, check);
  } finally {
    lab.kill();
    await ended;
  }
};

// A test's body: saves the command's report, and hands the opened file and the JSON to the check.
export const inReport = (command, check, { program, status = 0 } = {}) => async () => {
  const folder = await mkdtemp(join(tmpdir(), 'overspend-report-'));
  try {
    const file = join(folder, 'report.html');
    const flags = [...command.split(' '), '--json', '--html', file, ...(program ? ['--', ...program] : [])];
    const running = promisify(execFile)(OVERSPEND, flags, { cwd: join(ROOT, 'tests/browser') });
    const { stdout, stderr, code = 0 } = await running.catch((failure) => failure);
    assert.equal(code, status, stderr);
    await visit(pathToFileURL(file).href, (page) => check(page, JSON.parse(stdout)));
  } finally {
    await rm(folder, { recursive: true });
  }
};

export const shown = (page, selector) => page.locator(selector).filter({ visible: true });
export const verdict = (page, name) => shown(page, `[data-verdict="${name}"]`);
export const wrongStep = (page) => shown(page, '.timeline [data-mark="wrong"]');
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const appears = (locator) => locator.first().waitFor();
export const settled = (page) =>
  page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));

export async function click(page, ...names) {
  for (const name of names) {
    await button(page, name).click();
    await settled(page);
  }
}

// Presses Tab until the control has the focus, and then the key.
export async function pressOn(page, control, key) {
  await control.waitFor();
  for (let tabs = 0; !(await control.evaluate((node) => node === document.activeElement)); tabs++) {
    assert.ok(tabs < 200, `Tab never reaches ${control}`);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press(key);
  await settled(page);
}

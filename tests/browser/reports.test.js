import assert from 'node:assert/strict';
import { test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { appears, button, fitsEveryScreen, inReport, pathOf, shown, verdict, withReport, wrongStep } from './harness.js';

const settingsOf = (page) => page.locator('.report-settings div').evaluateAll((all) =>
  Object.fromEntries(all.map((each) => [each.firstChild.textContent, each.lastChild.textContent])));

test("a demo's report shows the run's own figure, its settings and its terms",
  inReport('demo --variant none,local --condition normal --nodes 1 --clients 32', async (page, { runs }) => {
    await appears(verdict(page, 'overspent'));
    const text = await page.locator('body').innerText();
    assert.ok(text.includes(runs[0].overspent.toLocaleString('en-US')), text);
    const { Command, Store, Nodes, Clients, Budget } = await settingsOf(page);
    assert.match(Command, /^overspend demo --variant none,local --condition normal --nodes 1 --clients 32 /);
    assert.deepEqual([Store, Nodes, Clients, Budget], ['redis', '1', '32', '5,000']);
    assert.match(text, /only one node/);
    assert.match(await page.locator('.glossary').innerText(), /None seen\s+this run overspent nothing/);
    await fitsEveryScreen(page);
  }));

test("a matrix's report opens a cell",
  inReport('matrix --variant getset,fenced --scenario race', async (page) => {
    await appears(button(page, 'fenced, race: held'));
    await fitsEveryScreen(page);
    await button(page, 'getset, race: overspent').click();
    await appears(wrongStep(page));
    assert.match(await shown(page, '.timeline').textContent(), /GET lock:6602/);
  }));

test("a scenario's report marks the bad write",
  inReport('scenario late-delete --variant uuid', async (page) => {
    await appears(verdict(page, 'overspent'));
    await appears(wrongStep(page));
    assert.match(await shown(page, '.timeline').textContent(), /DEL lock:6602/);
    await fitsEveryScreen(page);
  }));

test('a lost update is shown with its advice, and a move that did nothing as a note',
  inReport('scenario lost-update.txt --variant none', async (page, { advice }) => {
    await appears(verdict(page, 'lost'));
    assert.match(await verdict(page, 'lost').textContent(), /Lost update/);
    assert.match(await shown(page, '.timeline .note').textContent(), /expire B did nothing/);
    assert.ok((await shown(page, '.advice').textContent()).includes(advice[0].text));
  }));

// Playwright drives only its own build of Firefox, so Puppeteer drives this one.
test('a report in Chinese is drawn by Firefox', () =>
  withReport('matrix --variant getset --scenario race --lang zh', async (url, { cells: [{ why }] }) => {
    const firefox = await puppeteer.launch({
      browser: 'firefox',
      executablePath: pathOf('firefox-esr'),
      timeout: 120_000,
      // Puppeteer turns the updates and telemetry off. With these, Firefox can look up no host name.
      extraPrefsFirefox: { 'network.dns.disabled': true, 'network.proxy.type': 0, 'network.trr.mode': 5 },
    });
    try {
      const page = await firefox.newPage();
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.message));
      await page.goto(url);
      await page.locator('.matrix .overspent').click();
      const banner = await page.waitForSelector('dialog .banner', { visible: true });
      const { text, borderWidth } = await banner.evaluate((element) =>
        ({ text: element.innerText, borderWidth: element.clientLeft }));
      assert.ok(text.includes('超支 100') && text.includes(why), text);
      assert.ok(borderWidth > 0, 'the styles were not applied');
      assert.deepEqual(faults, []);
    } finally {
      await firefox.close();
    }
  }));

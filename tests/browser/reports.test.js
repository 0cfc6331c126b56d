import assert from 'node:assert/strict';
import { test } from 'node:test';
import { appears, button, inReport, shown, verdict, wrongStep } from './harness.js';

test("a demo's report shows the run's own figure",
  inReport('demo --variant none --condition normal', async (page, { runs }) => {
    await appears(verdict(page, 'overspent'));
    const text = await page.locator('body').innerText();
    assert.ok(text.includes(runs[0].overspent.toLocaleString('en-US')), text);
  }));

test("a matrix's report opens a cell",
  inReport('matrix --variant getset,fenced --scenario race', async (page) => {
    await appears(button(page, 'fenced, race: held'));
    await button(page, 'getset, race: overspent').click();
    await appears(wrongStep(page));
    assert.match(await shown(page, '.timeline').textContent(), /GET lock:6602/);
  }));

test("a scenario's report marks the bad write",
  inReport('scenario late-delete --variant uuid', async (page) => {
    await appears(verdict(page, 'overspent'));
    await appears(wrongStep(page));
    assert.match(await shown(page, '.timeline').textContent(), /DEL lock:6602/);
  }));

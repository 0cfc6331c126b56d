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

test('a lost update is shown with its advice, and a move that did nothing as a note',
  inReport('scenario lost-update.txt --variant none', async (page, { advice }) => {
    await appears(verdict(page, 'lost'));
    assert.match(await verdict(page, 'lost').textContent(), /Lost update/);
    assert.match(await shown(page, '.timeline .note').textContent(), /expire B did nothing/);
    assert.ok((await shown(page, '.advice').textContent()).includes(advice[0].text));
  }));

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { appears, button, click, inLab, pressOn, shown, verdict, wrongStep } from './harness.js';

test('a load overspends none, and not atomic', inLab('#load', async (page) => {
  const named = (role, name) => page.getByRole(role, { name: new RegExp(`^${name}(\\s|$)`) });
  await appears(named('checkbox', 'none'));
  for (const box of await page.getByRole('checkbox').all()) await box.uncheck();
  await named('checkbox', 'none').check();
  await named('checkbox', 'atomic').check();
  await named('radio', 'normal').check();
  await click(page, 'Run');
  await appears(verdict(page, 'overspent'));
  await appears(verdict(page, 'held'));
  assert.equal(await verdict(page, 'overspent').count(), 1);
}));

test('a matrix cell opens its timeline', inLab('#matrix', async (page) => {
  await button(page, 'none, race: overspent').click();
  await appears(wrongStep(page));
  assert.match(await shown(page, '.timeline').textContent(), /GET 6602/);
}));

test('the keyboard moves between the views', inLab('#load', async (page) => {
  const selected = (name) => page.getByRole('tab', { name, selected: true });
  await pressOn(page, selected('Load'), 'ArrowRight');
  await appears(selected('Break it'));
  await appears(button(page, 'Step A'));
  assert.equal(new URL(page.url()).hash, '#break');
}));

test('a scenario outside the table plays too', inLab('#matrix', async (page) => {
  await page.getByRole('combobox', { name: 'Also' }).selectOption('lost-reply');
  await button(page, 'Play').click();
  assert.match(await verdict(page, 'overspent').textContent(), /Paid twice/);
}));

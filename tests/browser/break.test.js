import assert from 'node:assert/strict';
import { test } from 'node:test';
import { appears, button, click, inLab, pressOn, settled, shown, verdict, wrongStep } from './harness.js';

// The clicks that the course gives.
const OUTLIVE_THE_LEASE = ['Step A', 'Step A', "End A's lease", 'Step B', 'Step B', 'Finish'];

const playing = (variant, check) =>
  inLab('#break', async (page) => {
    await appears(button(page, 'Step A'));
    await settled(page);
    await page.getByRole('combobox', { name: 'Variant' }).selectOption(variant);
    await settled(page);
    await check(page);
  });

test('lua is overspent by clicks', playing('lua', async (page) => {
  await click(page, ...OUTLIVE_THE_LEASE);
  await appears(verdict(page, 'overspent'));
  await appears(wrongStep(page));
}));

test('fenced holds against the same clicks', playing('fenced', async (page) => {
  await click(page, ...OUTLIVE_THE_LEASE);
  await appears(verdict(page, 'held'));
  assert.match(await shown(page, '.timeline').textContent(), /lock_lost/);
  assert.equal(await verdict(page, 'overspent').count(), 0);
  assert.equal(await wrongStep(page).count(), 0);
}));

test('an expiry that is undone does no harm', playing('lua', async (page) => {
  await click(page, 'Step A', 'Step A', "End A's lease", 'Undo', 'Step B', 'Finish');
  await appears(verdict(page, 'held'));
}));

test('Restart forgets an overspend', playing('lua', async (page) => {
  await click(page, ...OUTLIVE_THE_LEASE);
  await appears(verdict(page, 'overspent'));
  await click(page, 'Restart');
  assert.equal(await verdict(page, 'overspent').count(), 0);
  await click(page, 'Step A', 'Finish');
  await appears(verdict(page, 'held'));
}));

test("killing noexpiry's holder leaves it stuck", playing('noexpiry', async (page) => {
  await click(page, 'Step A', "Kill A's node", 'Finish');
  await appears(verdict(page, 'stuck'));
}));

test('Show me plays an overspend', playing('watchdog', async (page) => {
  await click(page, 'Show me');
  await appears(verdict(page, 'overspent'));
  await appears(wrongStep(page));
}));

test('Show me plays with the budget that the search used, until a restart', playing('none', async (page) => {
  await page.getByRole('combobox', { name: 'Requests' }).selectOption('3');
  await click(page, 'Show me');
  await appears(verdict(page, 'overspent'));
  assert.match(await shown(page, '.gauges').textContent(), /paid, over 100/);
  await click(page, 'Restart');
  assert.match(await shown(page, '.gauges').textContent(), /paid, of 200/);
}));

test('a payment without an answer is shown as a finding', playing('lua', async (page) => {
  await click(page, 'Step A', 'Step A', 'Step A', "Kill A's node", 'Finish');
  assert.match(await shown(page, '.findings').textContent(), /paid-unanswered \(money moved/);
}));

test('lua is overspent by keyboard', playing('lua', async (page) => {
  for (const name of OUTLIVE_THE_LEASE) await pressOn(page, button(page, name), 'Enter');
  await appears(verdict(page, 'overspent'));
}));

test('with PostgreSQL, a claim waits for a row, and the source has the SQL', inLab('#break', async (page) => {
  await appears(button(page, 'Step A'));
  await settled(page);
  await page.getByRole('combobox', { name: 'Variant' }).selectOption('row-lock');
  await settled(page);
  await click(page, 'Step A', 'Step A', 'Step B', 'Step B');
  assert.match(await shown(page, '.timeline').textContent(), /FOR UPDATE →\swaits for A/);
  await page.getByRole('combobox', { name: 'Source' }).selectOption('service/postgres/sql/row_lock_read.sql');
  assert.match(await shown(page, '.source ol').textContent(), /FOR UPDATE/);
  await click(page, 'Finish');
  await appears(verdict(page, 'held'));
}, ['--store', 'postgres']));

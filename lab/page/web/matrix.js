// A table with a row for each variant and a column for each scenario. A cell opens its timeline.
import { button, enable, html } from './dom.js';
import { scenarioResult } from './timeline.js';
import { SYMBOLS } from './verdict.js';

/** @typedef {import('./types.js').History} History */

/** @param {History} history */
export function openScenarioResult(history) {
  const dialog = html('dialog', { 'aria-label': `${history.scenario} against ${history.variant}` });
  dialog.append(button('Close', () => dialog.close(), { class: 'close' }), scenarioResult(history));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector('.wrong')?.scrollIntoView({ block: 'nearest' });
}

/**
 * @param {string} variant
 * @param {string} scenario
 */
function cell(variant, scenario) {
  /** @type {History} */
  let played;
  const element = button('…', () => openScenarioResult(played), { 'aria-label': `${variant}, ${scenario}: not played yet` });
  enable(element, false);

  /** @param {History} history */
  function show(history) {
    const { verdict } = (played = history);
    element.className = verdict;
    element.textContent = `${SYMBOLS[verdict]} ${verdict === 'overspent' ? 'over' : verdict}`;
    element.ariaLabel = `${variant}, ${scenario}: ${verdict}`;
    enable(element, true);
  }
  return { variant, scenario, element, show };
}

/**
 * @param {{name: string, summary: string}[]} variants
 * @param {{name: string, about: string}[]} scenarios
 */
export function matrixTable(variants, scenarios) {
  const rows = variants.map((variant) => scenarios.map((scenario) => cell(variant.name, scenario.name)));
  const heads = scenarios.map(({ name, about }) => html('th', { scope: 'col', title: about }, name));
  const element = html('table', { class: 'matrix' },
    html('thead', {}, html('tr', {}, html('td'), ...heads)),
    html('tbody', {}, ...variants.map(({ name, summary }, index) =>
      html('tr', {}, html('th', { scope: 'row', title: summary }, name), ...rows[index].map((each) => html('td', {}, each.element))))));
  return { element, cells: rows.flat() };
}

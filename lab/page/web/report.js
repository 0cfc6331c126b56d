// What --html saves, drawn by the same code as the page.
import { runCard } from './chart.js';
import { checkReport as check } from './check-report.js';
import { html } from './dom.js';
import { pageHeader } from './header.js';
import { matrixTable } from './matrix.js';
import { scenarioResult } from './timeline.js';

/** @typedef {import('./types.js').Catalog} Catalog */

/**
 * @param {{runs: import('./types.js').Run[]}} data
 * @param {Catalog} catalog
 */
const demo = ({ runs }, catalog) => [
  html('p', { class: 'about' }, '“None seen” describes one run. It never means “safe”.'),
  ...catalog.variants.flatMap(({ name, summary }) => [
    html('h2', {}, name, html('small', {}, ` ${summary}`)),
    html('div', { class: 'runs' }, ...runs.filter((run) => run.variant === name).map((run) => runCard(run, run.condition))),
  ]),
];

/**
 * @param {{cells: import('./types.js').History[]}} data
 * @param {Catalog} catalog
 */
function matrix({ cells: histories }, catalog) {
  const columns = histories.slice(0, histories.length / catalog.variants.length);
  const { element, cells } = matrixTable(catalog.variants, columns.map(({ scenario, about }) => ({ name: scenario, about })));
  cells.forEach((cell, index) => cell.show(histories[index]));
  return [element, html('p', { class: 'about' }, 'Click a cell for its timeline.')];
}

/** @param {import('./types.js').History} history */
const scenario = (history) => [scenarioResult(history)];

/** @param {{kind: 'check' | 'demo' | 'matrix' | 'scenario', data: any, catalog: Catalog}} report */
export function showReport({ kind, data, catalog }) {
  document.body.append(
    pageHeader(html('p', {}, `A saved run of overspend ${kind}`)),
    html('main', {}, ...{ check, demo, matrix, scenario }[kind](data, catalog)));
}

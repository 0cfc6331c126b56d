// A table with a row for each variant and a column for each scenario. A cell opens its timeline.
import { openDialog } from './dialog.js';
import { button, enable, firstClickOnly, html } from './dom.js';
import { say } from './messages.js';
import { scenarioResult, scenarioTitle } from './timeline.js';
import { urlState } from './url-state.js';
import { OUTCOMES, outcomeOf } from './verdict.js';

/** @typedef {import('./types.js').History} History */
/** @typedef {{name: string, summary: string}} Row */

/**
 * While the dialog is open, the address names its cell.
 * @param {History} history
 * @param {Row} variant
 */
export function openScenarioResult(history, variant) {
  const dialog = openDialog(scenarioTitle(history), scenarioResult(history, variant.summary));
  urlState.set({ cell: `${variant.name},${history.scenario}` });
  dialog.addEventListener('close', () => urlState.set({ cell: undefined }));
  dialog.querySelector('.wrong')?.scrollIntoView({ block: 'nearest' });
}

/**
 * @param {string} title
 * @param {string} text
 */
const openNote = (title, text) => openDialog(title, html('p', {}, text)).classList.add('note');

/**
 * @param {Row} variant
 * @param {string} scenario
 */
function cell(variant, scenario) {
  let open = () => {};
  const element = button('', firstClickOnly(() => open()));

  /** @param {{kind: string, symbol: string, word: string, fullWord: string}} look */
  function draw({ kind, symbol, word, fullWord }) {
    element.className = kind;
    element.replaceChildren(symbol, html('span', {}, ` ${word}`));
    element.ariaLabel = say('page_cell_label', { variant: variant.name, scenario, result: fullWord });
    enable(element, kind !== 'unplayed');
  }

  const clear = () => draw({ kind: 'unplayed', symbol: '…', word: '', fullWord: say('page_not_played_yet') });

  /** @param {History} history */
  function show(history) {
    const outcome = outcomeOf(history);
    const { symbol, word, shortWord } = OUTCOMES[outcome];
    draw({ kind: outcome, symbol, word: shortWord, fullWord: word.toLowerCase() });
    open = () => openScenarioResult(history, variant);
  }

  /** @param {string} reason */
  function showFailure(reason) {
    draw({ kind: 'unplayable', symbol: '!', word: say('page_error'), fullWord: say('page_error') });
    open = () => openNote(scenarioTitle({ variant: variant.name, scenario }), reason);
  }

  clear();
  return { variant, scenario, element, clear, show, showFailure };
}

/** @typedef {ReturnType<typeof cell>} Cell */

/**
 * @param {'row' | 'col'} scope
 * @param {string} name
 * @param {string} meaning
 */
const heading = (scope, name, meaning) => html('th', { scope }, button(name, firstClickOnly(() => openNote(name, meaning)), { class: 'term' }));

/**
 * @param {Row[]} variants
 * @param {{name: string, about: string}[]} scenarios
 */
export function matrixTable(variants, scenarios) {
  const rows = variants.map((variant) => scenarios.map((scenario) => cell(variant, scenario.name)));
  const table = html('table', {},
    html('thead', {}, html('tr', {}, html('td'), ...scenarios.map(({ name, about }) => heading('col', name, about)))),
    html('tbody', {}, ...variants.map(({ name, summary }, index) =>
      html('tr', {}, heading('row', name, summary), ...rows[index].map((each) => html('td', {}, each.element))))));
  return { element: html('div', { class: 'matrix' }, table), cells: rows.flat() };
}

/** On a phone the cells have room only for their symbols. */
export const symbolKey = () =>
  html('p', { class: 'symbol-key' }, ...Object.entries(OUTCOMES).filter(([outcome]) => outcome !== 'incomplete')
    .map(([outcome, { symbol, word }]) => html('span', { class: outcome }, `${symbol} ${word}`)));

// Load: pick variants and a condition, and watch the budget being spent.
import { activity } from './activity.js';
import { ask, pause } from './api.js';
import { runCard } from './chart.js';
import { button, enable, html } from './dom.js';

const POLL_MS = 100;

/**
 * @param {string} type
 * @param {string} legend
 * @param {{name: string, hint: string, checked: boolean, disabled?: boolean}[]} choices
 */
function choiceGroup(type, legend, choices) {
  const inputs = choices.map(({ name, checked, disabled }) =>
    html('input', { type, name: legend, value: name, checked, disabled }));
  const labels = choices.map(({ name, hint }, index) => html('label', { title: hint }, inputs[index], name));
  return {
    element: html('fieldset', {}, html('legend', {}, legend), ...labels),
    chosen: () => inputs.filter((input) => input.checked).map((input) => input.value),
  };
}

/**
 * @param {HTMLElement} view
 * @param {import('./types.js').Catalog} catalog
 */
export function loadView(view, catalog) {
  const { line, run } = activity(view);
  const ends = [catalog.variants[0], catalog.variants.at(-1)];
  const variants = choiceGroup('checkbox', 'Variants', catalog.variants.map((variant) => ({
    name: variant.name, hint: variant.needs || variant.summary, checked: ends.includes(variant), disabled: !!variant.needs,
  })));
  const conditions = choiceGroup('radio', 'Condition', catalog.conditions.map(({ name, meaning }, index) => ({
    name, hint: meaning, checked: index === 0,
  })));
  const start = button('Run', () => watch({ variants: variants.chosen(), condition: conditions.chosen()[0] }), { class: 'primary' });
  const heading = html('h2', {}, 'Many clients claim from one budget until it is spent.');
  const cards = html('div', { class: 'runs' },
    html('p', { class: 'invitation' }, 'Pick variants and a condition, and press Run. Will more be paid than the budget? Will the balance show it?'));

  /** @param {import('./types.js').Run[]} runs */
  function show(runs) {
    if (runs.length === 0) return;
    const condition = catalog.conditions.find(({ name }) => name === runs[0].condition);
    heading.textContent = `${condition?.name}: ${condition?.meaning}`;
    cards.dataset.columns = String(Math.min(3, Math.ceil(Math.sqrt(runs.length))));
    cards.replaceChildren(...runs.map((each) => runCard(each, each.variant)));
  }

  /** @param {object} [request] The load to start. If it is left out, the lab's current load is shown. */
  function watch(request) {
    enable(start, false);
    run('Running on real nodes and real servers…', async () => {
      try {
        for (let load = await ask('load', request); ; load = await ask('load')) {
          show(load.runs);
          if (!load.running) return load.runs.length > 0 ? '“None seen” describes one run. It never means “safe”.' : '';
          await pause(POLL_MS);
        }
      } finally {
        enable(start, true);
      }
    });
  }

  view.append(
    html('aside', { class: 'card' }, variants.element, conditions.element, start),
    html('div', { class: 'results' }, heading, cards, line));
  watch();
}

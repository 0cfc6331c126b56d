// Matrix: every scenario against every variant, played while the class watches.
import { activity } from './activity.js';
import { ask } from './api.js';
import { button, chooser, html } from './dom.js';
import { matrixTable, openScenarioResult } from './matrix.js';

// A browser opens at most six connections to a host. Leave some for the other views.
const CELLS_AT_ONCE = 3;

/**
 * Lets the user play a scenario that is not in the matrix.
 * @param {import('./types.js').Catalog} catalog
 */
function extras({ scenarios, variants }) {
  const element = html('div', { class: 'extras' });
  const { line, run } = activity(element);
  const scenario = chooser('Also', scenarios.filter((each) => !each.in_matrix).map(({ name }) => name));
  const variant = chooser('against', variants.map(({ name }) => name));
  variant.select.selectedIndex = variants.length - 1;
  const play = () => run('Playing…', async () =>
    openScenarioResult(await ask('cell', { scenario: scenario.select.value, variant: variant.select.value })));
  element.append(line, scenario.element, variant.element, button('Play', play));
  return element;
}

/**
 * @param {HTMLElement} view
 * @param {import('./types.js').Catalog} catalog
 */
export function matrixView(view, catalog) {
  const { line, run } = activity(view);
  const { element, cells } = matrixTable(catalog.variants, catalog.scenarios.filter((each) => each.in_matrix));
  view.append(element, html('footer', {}, line, extras(catalog)));

  const unplayed = cells.values();
  async function playCells() {
    for (const { variant, scenario, show } of unplayed) show(await ask('cell', { variant, scenario }));
  }
  run('Playing each cell on real processes. Click one for its timeline.', async () => {
    await Promise.all(Array.from({ length: CELLS_AT_ONCE }, playCells));
    return 'Click a cell for its timeline.';
  });
}

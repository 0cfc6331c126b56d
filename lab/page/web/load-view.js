// Load: pick variants and a condition, and watch the budget being spent.
import { activity } from './activity.js';
import { ask, askUntilAnswered, LabUnreachable, labIsBack, pause } from './api.js';
import { runCard } from './chart.js';
import { button, enable, firstClickOnly, html, money } from './dom.js';
import { conditionTerms, glossary, variantTerms } from './glossary.js';
import { say } from './messages.js';
import { urlState } from './url-state.js';

/** @typedef {import('./types.js').Load} Load */

const RUNNING_POLL_MS = 100;
const IDLE_POLL_MS = 700; // Another tab may start a load.
const POLL_TIMEOUT_MS = 4000; // A suspended lab takes the call, and never answers.

/**
 * Boxes or radio buttons, whose choice is kept in the address under `key`.
 * @param {{type: string, key: string, legend: string, usual: string[]}} group
 * @param {{name: string, needs?: string}[]} choices
 */
function choiceGroup({ type, key, legend, usual }, choices) {
  const available = choices.filter(({ needs }) => !needs).map(({ name }) => name);
  const linked = available.filter((name) => urlState.get(key)?.split(',').includes(name));
  const picked = linked.length > 0 ? linked : usual;
  const inputs = choices.map(({ name, needs }) =>
    html('input', { type, name: key, value: name, checked: !needs && picked.includes(name), disabled: !!needs }));
  const chosen = () => inputs.filter((input) => input.checked).map((input) => input.value);
  const element = html('fieldset', {}, html('legend', {}, legend), ...inputs.map((input) => html('label', {}, input, input.value)));
  element.addEventListener('change', () => urlState.set({ [key]: chosen().join(',') }));
  return { element, chosen };
}

/** @param {Load} load */
function statusOf({ running, runs }) {
  if (running) return say('page_load_running');
  if (runs.some((run) => run.cut_short)) return say('page_load_cut_short');
  return runs.length > 0 ? say('page_none_seen_warning') : '';
}

/**
 * What is left of a load whose lab has stopped answering.
 * @param {Load} load
 */
const cutShort = ({ runs }) => ({ running: false, runs: runs.map((run) => (run.state === 'done' ? run : { ...run, cut_short: true })) });

/** @param {import('./types.js').Catalog} catalog */
function resultsPane({ variants, conditions }) {
  const heading = html('h2', {}, say('page_load_heading'));
  const about = html('p', { class: 'about' }, say('page_load_invitation'));
  const cards = html('div', { class: 'runs' }, glossary(conditionTerms(conditions), variantTerms(variants)));
  const status = html('p', { class: 'activity', role: 'status' });

  /** @param {Load} load */
  function show(load) {
    const { runs } = load;
    const [{ condition, clients, nodes, store, jine, granted }] = runs;
    heading.textContent = say('page_name_and_meaning', { name: condition, meaning: conditions.find(({ name }) => name === condition)?.meaning ?? '' });
    about.textContent = say('page_load_settings', { clients, nodes, store, claim: money(jine), budget: money(granted) });
    cards.dataset.columns = String(Math.min(3, Math.ceil(Math.sqrt(runs.length))));
    cards.dataset.count = String(runs.length);
    cards.replaceChildren(...runs.map((run) => runCard(run, run.variant, variants.find(({ name }) => name === run.variant)?.summary ?? '')));
    status.dataset.state = load.running ? 'running' : 'idle';
    if (status.textContent !== statusOf(load)) status.textContent = statusOf(load);
  }
  return { element: html('div', { class: 'results' }, html('header', {}, heading, about), cards, status), show };
}

/**
 * @param {HTMLElement} view
 * @param {import('./types.js').Catalog} catalog
 */
export function loadView(view, catalog) {
  const builtIn = catalog.variants.filter(({ is_program }) => !is_program);
  const runnable = builtIn.filter(({ needs }) => !needs).map(({ name }) => name);
  const variants = choiceGroup({ type: 'checkbox', key: 'variants', legend: say('page_variants'), usual: [runnable[0], ...runnable.slice(-1)] }, builtIn);
  const conditions = choiceGroup({ type: 'radio', key: 'condition', legend: say('page_condition'), usual: [catalog.conditions[0].name] }, catalog.conditions);
  const results = resultsPane({ ...catalog, variants: builtIn });
  const start = button(say('page_run'), firstClickOnly(startLoad), { class: 'primary' });
  const controls = html('aside', { class: 'card' });
  const { line, run } = activity(controls);

  /** @type {Load} */
  let shown = { running: false, runs: [] };

  /** @param {Load} load */
  function show(load) {
    // A new lab has no runs. The page keeps those that the old one left.
    if (load.runs.length === 0 || JSON.stringify(load) === JSON.stringify(shown)) return;
    shown = load;
    results.show(load);
    view.ariaBusy = String(load.running);
    allowStart();
  }

  const allowStart = () => enable(start, !shown.running && variants.chosen().length > 0);

  function startLoad() {
    enable(start, false);
    run('', async () => {
      try {
        show(await ask('load', { variants: variants.chosen(), condition: conditions.chosen()[0] }, { timeoutMs: POLL_TIMEOUT_MS }));
        results.element.scrollIntoView({ block: 'nearest' });
      } catch (error) {
        if (error instanceof LabUnreachable) return; // The notice under the header says so.
        show(await askUntilAnswered('load'));
        if (!shown.running) throw error; // Otherwise another tab was first, and this one follows its load.
      } finally {
        allowStart();
      }
    });
  }

  async function followTheLab() {
    for (;;) {
      try {
        const before = shown;
        const load = view.hidden && !shown.running ? shown : await ask('load', undefined, { timeoutMs: POLL_TIMEOUT_MS });
        if (shown === before) show(load); // Otherwise Run was pressed meanwhile, and this answer is older.
        if (load.runs.length === 0 && before.running) show(cutShort(before));
      } catch {
        show(cutShort(shown));
        await labIsBack();
      }
      await pause(shown.running ? RUNNING_POLL_MS : IDLE_POLL_MS);
    }
  }

  variants.element.addEventListener('change', allowStart);
  controls.append(html('div', { class: 'choices' }, conditions.element, variants.element), line, start);
  view.append(controls, results.element);
  followTheLab();
}

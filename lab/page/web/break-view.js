// Break it: the learner is the scheduler, and the goal is to pay more than the budget.
import { activity } from './activity.js';
import { actorCard } from './actor-card.js';
import { ask, pause } from './api.js';
import { button, chooser, enable, html, money } from './dom.js';
import { sourcePane } from './source.js';
import { hasSeveralHolders, legend, lockText, timeline } from './timeline.js';
import { verdictBanner } from './verdict.js';

/** @typedef {import('./types.js').Stage} Stage */

const FINISH = 'finish';
const SHOW_ME_STEP_MS = 700;

/** @param {Stage} stage */
function gauges({ events, balance, spent, granted }) {
  const lock = events.at(-1) ?? { holders: [], deluded: [] };
  /** @type {[string, string, boolean][]} */
  const readings = [
    [hasSeveralHolders(lock) ? 'lock: two inside' : 'lock', lockText(lock), hasSeveralHolders(lock)],
    ['balance', money(balance), false],
    [`paid, ${spent > granted ? 'over' : 'of'} ${money(granted)}`, money(spent), spent > granted],
  ];
  return readings.map(([name, value, alarm]) =>
    html('p', { class: alarm ? 'card alarm' : 'card' }, name, html('b', {}, value)));
}

/** @param {Stage} stage */
const goal = ({ granted, jine }) =>
  html('p', { class: 'banner' }, html('strong', {}, 'Your goal: '),
    `have more than ${money(granted)} paid. Each request claims ${money(jine)} on its own node, and moves only when you say.`);

/**
 * @param {HTMLElement} view
 * @param {import('./types.js').Catalog} catalog
 */
export function breakView(view, catalog) {
  const { line, run } = activity(view);
  const playable = catalog.variants.filter(({ needs }) => !needs);
  const variant = chooser('Variant', playable.map(({ name }) => name));
  const requests = chooser('Requests', ['2', '3']);
  const source = sourcePane(catalog.sources);
  const cards = ['A', 'B', 'C'].map((name) => actorCard(name, play));
  const board = html('div', { class: 'board' });
  const dials = html('div', { class: 'gauges' });
  const undo = button('Undo', () => interrupt('Replaying…', () => stageWith(moves.slice(0, -1))));
  const finish = button('Finish', () => play(FINISH), { title: 'Let every request run to its end' });

  /** @type {string[]} */
  let moves = [];
  /** @type {number | undefined} That of the schedule which "Show me" found. It lasts until a restart. */
  let budget;
  let interruptions = 0;
  const cast = () => ({ variant: variant.select.value, requests: Number(requests.select.value) });

  /** @param {string[]} wanted */
  async function stageWith(wanted) {
    /** @type {Stage} */
    const stage = await ask('stage', { ...cast(), budget, moves: wanted.filter((move) => move !== FINISH), finish: wanted.includes(FINISH) });
    moves = wanted;
    for (const card of cards) card.show(stage);
    const steps = timeline(stage);
    board.replaceChildren(steps, legend(), stage.finished ? verdictBanner(stage) : goal(stage));
    steps.scrollTop = steps.scrollHeight;
    steps.querySelector('.wrong')?.scrollIntoView({ block: 'nearest' });
    dials.replaceChildren(...gauges(stage));
    source.follow(stage.actors);
    enable(undo, moves.length > 0);
    enable(finish, !stage.finished);
  }

  /** @type {typeof run} Any action by the learner stops a running "Show me". */
  function interrupt(doing, task) {
    interruptions++;
    run(doing, task);
  }

  /** @param {string} move */
  function play(move) {
    interrupt('Playing…', async () => (moves.includes(FINISH) ? undefined : stageWith([...moves, move])));
  }

  function restart() {
    interrupt('Starting the nodes…', () => {
      budget = undefined;
      return stageWith([]);
    });
  }

  function changeVariant() {
    source.open(playable[variant.select.selectedIndex]);
    restart();
  }

  function showMe() {
    const asked = ++interruptions;
    run('Searching the schedules on real nodes…', async () => {
      const { timeline: found, schedule, schedules, complete } = await ask('search', cast());
      if (!found) return `No overspend in ${complete ? 'all' : 'the first'} ${money(schedules)} schedules.`;
      run('Playing what the search found…', async () => {
        if (interruptions === asked) budget = found.granted;
        for (let count = 0; count <= schedule.length && interruptions === asked; count++) {
          await stageWith(schedule.slice(0, count));
          await pause(SHOW_ME_STEP_MS);
        }
        if (interruptions === asked) await stageWith([...schedule, FINISH]);
      });
    });
  }

  variant.select.addEventListener('change', changeVariant);
  requests.select.addEventListener('change', restart);
  view.append(
    html('div', { class: 'toolbar' }, variant.element, requests.element, line,
      undo, button('Restart', restart), finish, button('Show me', showMe)),
    html('div', { class: 'actors' }, ...cards.map((card) => card.element)),
    board,
    html('aside', {}, dials, source.element));
  changeVariant();
}

// One load run: what was paid, against the budget and the balance, through time.
import { html, money, svg } from './dom.js';
import { verdictBadge } from './verdict.js';

/** @typedef {import('./types.js').Run} Run */

const WIDTH = 440;
const HEIGHT = 190;
const MARGIN = { top: 8, right: 8, bottom: 24, left: 4 };
const HEADROOM = 1.25;
const SHORTEST_MS = 1500;

/** @param {Run} run */
function plot({ samples, granted, fault, condition, state }) {
  const [lastMs, paid, balance] = samples.at(-1) ?? [0, 0, granted];
  const spanMs = Math.max(lastMs, state === 'done' ? 1 : SHORTEST_MS);
  const top = Math.max(granted * HEADROOM, paid);
  const floor = HEIGHT - MARGIN.bottom;
  const right = WIDTH - MARGIN.right;
  /** @param {number} ms */
  const x = (ms) => MARGIN.left + (Math.min(ms, spanMs) / spanMs) * (right - MARGIN.left);
  /** @param {number} amount */
  const y = (amount) => floor - (amount / top) * (floor - MARGIN.top);
  /** @param {(sample: number[]) => number} amount */
  const points = (amount) => samples.map((sample) => `${x(sample[0])},${y(amount(sample))}`).join(' ');
  const beyond = `${x(0)},${y(granted)} ${points((sample) => Math.max(sample[1], granted))} ${x(lastMs)},${y(granted)}`;

  const label = `${money(paid)} paid from a budget of ${money(granted)}; the balance is ${money(balance)}`;
  return svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': label },
    fault && svg('rect', { class: 'fault', x: x(fault.from_ms), y: 0, height: floor,
      width: Math.max(3, x(fault.to_ms) - x(fault.from_ms)) }),
    fault && svg('text', { x: (x(fault.from_ms) + x(fault.to_ms)) / 2 + 30, y: HEIGHT - 5, 'text-anchor': 'middle' }, `▲ ${condition}`),
    svg('polygon', { class: 'beyond', points: beyond }),
    svg('line', { class: 'axis', x1: x(0), x2: right, y1: floor, y2: floor }),
    svg('line', { class: 'budget', x1: x(0), x2: right, y1: y(granted), y2: y(granted) }),
    svg('polyline', { class: 'balance', points: points((sample) => sample[2]) }),
    svg('polyline', { class: 'paid', points: points((sample) => sample[1]) }),
    svg('text', { class: 'budget-label', x: right, y: y(granted) - 7, 'text-anchor': 'end' }, `budget ${money(granted)}`),
    svg('text', { x: right, y: HEIGHT - 5, 'text-anchor': 'end' }, `${(spanMs / 1000).toFixed(1)} s`));
}

/**
 * @param {string} line
 * @param {number} amount
 */
const figure = (line, amount) =>
  html('span', {},
    svg('svg', { class: 'swatch', 'aria-hidden': true }, svg('line', { class: line, x2: '100%', y1: '50%', y2: '50%' })),
    ` ${line} `, html('b', {}, money(amount)));

/**
 * @param {Run} run
 * @param {string} title
 */
export function runCard(run, title) {
  const [, paid, balance] = run.samples.at(-1) ?? [0, 0, run.granted];
  const outcome = run.verdict
    ? verdictBadge(run.verdict, run.overspent ?? 0, { held: 'None seen' })
    : html('span', { class: 'badge' }, `${run.state}…`);
  return html('article', { class: 'run card' },
    html('header', {}, html('h3', {}, title), outcome),
    html('p', { class: 'figures' }, figure('paid', run.paid ?? paid), figure('balance', balance)),
    plot(run));
}

// A history with time running down: a lane for each request, a bar while it holds the lock.
import { html, money, svg } from './dom.js';
import { verdictBanner } from './verdict.js';

/** @typedef {import('./types.js').History} History */
/** @typedef {import('./types.js').HistoryEvent} HistoryEvent */

const MARKS = { wrong: '✕ went wrong', cause: '▲ the cause' };

/** @param {'holds' | 'stale'} state */
const leaseBar = (state) =>
  svg('svg', { class: `lease ${state}`, 'aria-hidden': true }, svg('line', { x1: '50%', x2: '50%', y2: '100%' }));

/** @param {Pick<HistoryEvent, 'holders' | 'deluded'>} state */
export const hasSeveralHolders = ({ holders, deluded }) => holders.length + deluded.length > 1;

/** @param {Pick<HistoryEvent, 'holders' | 'deluded'>} state */
export const lockText = ({ holders, deluded }) =>
  [...deluded.map((name) => `(${name})`), ...holders].join('+') || 'free';

/** @param {HistoryEvent} event Anything but a command. */
function remark({ kind, text }) {
  if (kind === 'answer') return html('span', { class: 'answer' }, `= ${text}`);
  if (kind === 'note') return html('span', { class: 'note' }, text);
  return html('span', { class: 'mishap' }, `◆ ${text}`);
}

/**
 * @param {HistoryEvent} event
 * @param {number} times
 */
function deed(event, times) {
  const said = event.kind === 'step' || event.kind === 'renewal'
    ? html('code', { title: event.command }, event.kind === 'step' ? event.text : `renews ×${times}`,
      ' ', html('span', { class: 'reply' }, `→\u00a0${event.reply}`))
    : remark(event);
  return [said, ' ', event.mark && html('strong', { class: 'mark', 'data-mark': event.mark }, MARKS[event.mark])];
}

/**
 * @param {History} history
 * @param {number} index
 * @param {number} times How many renewals in a row it stands for.
 */
function row(history, index, times) {
  const event = history.events[index];
  const lanes = history.requests.map((name) =>
    html('td', { class: `lane lane-${name}${event.frozen.includes(name) ? ' frozen' : ''}` },
      event.holders.includes(name) && leaseBar('holds'),
      event.deluded.includes(name) && leaseBar('stale'),
      ...(event.request === name ? deed(event, times) : [])));
  const shared = html('td', { class: 'everyone', colspan: lanes.length }, ...deed(event, times));
  return html('tr', { class: [hasSeveralHolders(event) && 'several-holders', event.mark].filter(Boolean).join(' ') },
    html('th', { scope: 'row' }, String(index + 1)),
    ...(event.request ? lanes : [shared]),
    html('td', { class: 'lock' }, lockText(event)),
    html('td', { class: 'amount' }, money(event.balance)),
    html('td', { class: event.paid > history.granted ? 'amount beyond' : 'amount' }, money(event.paid)));
}

/** @param {History} history */
function rows({ events }) {
  /** @type {{index: number, times: number}[]} */
  const found = [];
  events.forEach((event, index) => {
    if (event.kind === 'renewal' && events[index - 1]?.kind === 'renewal') found[found.length - 1].times++;
    else found.push({ index, times: 1 });
  });
  return found;
}

/** @param {History} history */
export function timeline(history) {
  const heads = html('tr', {},
    html('th', { class: 'number' }, '#'),
    ...history.requests.map((name) => html('th', { class: `lane-${name}` }, name)),
    ...['lock', 'balance', 'paid'].map((name) => html('th', { class: `head-${name}` }, name)));
  return html('div', { class: 'timeline card', tabindex: 0, role: 'region', 'aria-label': 'Timeline' },
    html('table', {}, html('thead', {}, heads),
      html('tbody', {}, ...rows(history).map(({ index, times }) => row(history, index, times)))));
}

export const legend = () =>
  html('p', { class: 'legend' },
    html('span', {}, leaseBar('holds'), 'holds the lock'),
    html('span', {}, leaseBar('stale'), '(A) has lost it, and does not know'),
    html('span', {}, html('i', { class: 'several-holders' }), 'two act as holders'));

/**
 * A played scenario: its title, its timeline and its verdict.
 * @param {History} history
 */
export const scenarioResult = (history) =>
  html('article', { class: 'scenario-result' },
    html('h2', {}, `${history.scenario} against ${history.variant}`,
      html('small', {}, ` a budget of ${money(history.granted)}, claims of ${money(history.jine)}`)),
    html('p', { class: 'about' }, history.about),
    ...(history.events.length > 0 ? [timeline(history), legend()] : []), verdictBanner(history));

// A history with time running down: a lane for each request, a bar while it holds the lock.
import { html, money, svg } from './dom.js';
import { say } from './messages.js';
import { verdictBanner } from './verdict.js';

/** @typedef {import('./types.js').History} History */
/** @typedef {import('./types.js').HistoryEvent} HistoryEvent */

const MARKS = { wrong: `✕ ${say('page_went_wrong')}`, cause: `▲ ${say('page_the_cause')}` };

/** @param {'holds' | 'stale'} state */
const leaseBar = (state) =>
  svg('svg', { class: `lease ${state}`, 'aria-hidden': true }, svg('line', { x1: '50%', x2: '50%', y2: '100%' }));

/** @param {Pick<HistoryEvent, 'holders' | 'deluded'>} state */
export const hasSeveralHolders = ({ holders, deluded }) => holders.length + deluded.length > 1;

/** @param {Pick<HistoryEvent, 'holders' | 'deluded'>} state */
export const lockText = ({ holders, deluded }) =>
  [...deluded.map((name) => `(${name})`), ...holders].join('+') || say('page_lock_free');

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
    ? html('code', { title: event.command }, event.kind === 'step' ? event.text : say('page_renews', { times }),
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
    html('td', { class: `lane lane-${name}${event.frozen.includes(name) ? ' frozen' : ''}`, 'data-acting': event.request === name && name },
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
    html('th', { class: 'head-lock' }, say('page_lock')),
    html('th', { class: 'head-balance' }, say('page_balance')),
    html('th', { class: 'head-paid' }, say('page_paid')));
  return html('div', { class: 'timeline card', tabindex: 0, role: 'region', 'aria-label': say('page_timeline') },
    html('table', {}, html('thead', {}, heads),
      html('tbody', {}, ...rows(history).map(({ index, times }) => row(history, index, times)))));
}

/** @returns {import('./glossary.js').Term[]} The marks that have no words of their own. */
const markTerms = () => [
  [leaseBar('holds'), say('page_mark_holds')],
  [leaseBar('stale'), say('page_mark_stale')],
  [html('i', { class: 'key several-holders' }), say('page_mark_several_holders')],
  [html('i', { class: 'key frozen' }), say('page_mark_frozen')],
];

/** @returns {import('./glossary.js').Term[]} */
export const timelineTerms = () => [
  ['A, B, C', say('page_lanes_mean')],
  ...markTerms(),
  ['→', say('page_mark_reply')],
  ['=', say('page_mark_answer')],
  ['◆', say('page_mark_fault')],
  [MARKS.cause, say('page_the_cause_means')],
  [MARKS.wrong, say('page_went_wrong_means')],
  ['PX', say('legend_lease')],
  ['24h', say('legend_long_lease')],
  ['id-A', say('legend_id')],
];

/** @param {History} [history] If it is given, the notation of its commands is explained too. */
export const legend = (history) =>
  html('p', { class: 'legend' }, ...markTerms().map(([mark, meaning]) => html('span', {}, mark, meaning)),
    ...(history?.legend ?? []).map(({ text }) => html('span', {}, text)));

/** @param {Pick<History, 'scenario' | 'variant'>} history */
export const scenarioTitle = ({ scenario, variant }) => say('page_scenario_title', { scenario, variant });

/** @param {History} history */
export const budgetAndClaims = ({ granted, jine }) => say('page_budget_and_claims', { budget: money(granted), claim: money(jine) });

/**
 * A played scenario: what it is, its timeline and its verdict.
 * @param {History} history
 * @param {string} [variantSummary]
 */
export const scenarioResult = (history, variantSummary) =>
  html('article', { class: 'scenario-result' },
    html('p', { class: 'about' }, history.about, ' ', budgetAndClaims(history)),
    variantSummary && html('p', { class: 'about' }, say('page_name_and_meaning', { name: history.variant, meaning: variantSummary })),
    ...(history.events.length > 0 ? [timeline(history), legend(history)] : []), verdictBanner(history));

// The report of `overspend check`: a program's row of verdicts, and what lies behind each.
import { html, money } from './dom.js';
import { legend, timeline } from './timeline.js';
import { findingsLine, outcomeOf, verdictBadge, verdictBanner } from './verdict.js';

/** @typedef {import('./types.js').CheckedCondition} CheckedCondition */

/** @param {CheckedCondition} result */
function outcome(result) {
  const found = outcomeOf(result);
  return found === 'held' && !result.complete ? 'incomplete' : found;
}

/** @param {CheckedCondition} result */
const badge = (result) => verdictBadge(outcome(result), 0, { overspent: 'Overspent' });

/** @param {import('./types.js').Check} check */
const verdictRow = ({ program, conditions }) =>
  html('table', { class: 'verdict-row card' },
    html('thead', {}, html('tr', {}, html('td'), ...conditions.map(({ condition }) =>
      html('th', { scope: 'col' }, html('a', { href: `#${condition}` }, condition))))),
    html('tbody', {}, html('tr', {}, html('th', { scope: 'row' }, program),
      ...conditions.map((result) => html('td', {}, badge(result))))));

/** @param {CheckedCondition} result */
const whatWasSearched = ({ searched, not_searched }) => `${searched} ${not_searched}`.trim();

/** @param {CheckedCondition} result */
const withoutFailure = (result) => [
  html('div', { class: `banner ${outcome(result)}` },
    html('p', {}, badge(result), ' ', outcome(result) === 'incomplete' && 'No failure was found. ', whatWasSearched(result)),
    findingsLine('Seen on the way, with the budget intact', result.findings)),
];

/** @param {CheckedCondition} result */
const sameAsNormal = (result) => [
  html('p', { class: `banner ${outcome(result)}` }, badge(result), ' The failure under ', html('a', { href: '#normal' }, 'normal'),
    ' needs no fault, so it happens here too. ', result.complete ? 'The fault adds no other.' : 'No other was found.'),
  html('p', { class: 'about' }, whatWasSearched(result)),
];

/**
 * @param {CheckedCondition} result
 * @param {import('./types.js').History} history
 */
const withFailure = (result, history) => [
  html('p', { class: 'about' }, `A budget of ${money(history.granted)}, claims of ${money(history.jine)}. `,
    'The schedule: ', html('code', {}, result.schedule.join(', ')), '.'),
  timeline(history), legend(), verdictBanner({ ...history, findings: result.findings }),
  html('p', { class: 'about' }, whatWasSearched(result)),
];

/** @param {CheckedCondition} result */
function details(result) {
  if (result.repeats_normal) return sameAsNormal(result);
  return result.timeline ? withFailure(result, result.timeline) : withoutFailure(result);
}

/** @param {import('./types.js').Check} check */
export const checkReport = (check) => [
  verdictRow(check),
  ...check.conditions.map((result) =>
    html('section', { class: 'condition', id: result.condition },
      html('h2', {}, result.condition, html('small', {}, ` ${result.meaning}`)), ...details(result))),
  html('p', { class: 'banner' }, check.not_checked),
];

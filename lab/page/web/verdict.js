// A verdict always has a symbol and a word, so that colour is never the only clue.
import { html, money } from './dom.js';

/** @typedef {import('./types.js').Verdict} Verdict */
/** @typedef {Verdict | 'leaked' | 'incomplete'} Outcome A verdict, or a reason why `held` is no pass. */

export const SYMBOLS = { held: '✓', overspent: '✕', lost: '≠', stuck: '■', leaked: '□', incomplete: '?', skipped: '–' };

/** @type {Record<string, string>} */
const FINDINGS = {
  'two-holders': 'two requests held the lock at once',
  'foreign-release': "a request removed another's lock",
  'paid-unanswered': 'money moved, and the client was not told so',
  'leaked-lock': 'every request has answered, and the lock is still taken',
};

/**
 * @param {{verdict: Verdict, findings: string[]}} result
 * @returns {Outcome}
 */
export const outcomeOf = ({ verdict, findings }) => (verdict === 'held' && findings.includes('leaked-lock') ? 'leaked' : verdict);

/**
 * @param {Outcome} outcome
 * @param {number} overspent
 * @param {{held?: string, overspent?: string}} otherWords
 */
export function verdictBadge(outcome, overspent, otherWords) {
  const words = {
    held: 'Held', overspent: `Overspent by ${money(overspent)}`, lost: 'Lost update', stuck: 'Stuck',
    leaked: 'Leaked lock', incomplete: 'Incomplete', skipped: 'Skipped', ...otherWords,
  };
  return html('strong', { class: `badge ${outcome}`, 'data-verdict': outcome }, `${SYMBOLS[outcome]} ${words[outcome]}`);
}

/**
 * @param {string} label
 * @param {string[]} findings
 */
export const findingsLine = (label, findings) =>
  findings.length > 0 && html('p', { class: 'findings' }, html('strong', {}, `${label}: `),
    findings.map((name) => `${name} (${FINDINGS[name]})`).join('; '), '.');

/** @param {import('./types.js').History} history */
export function verdictBanner(history) {
  const outcome = outcomeOf(history);
  return html('div', { class: `banner ${outcome}`, role: 'status' },
    html('p', {},
      verdictBadge(outcome, history.overspent, history.paid_twice ? { overspent: 'Paid twice' } : {}), ' ', history.why,
      history.replays > 0 && ' It was replayed with a longer lease, after an expiry that nobody scheduled.'),
    findingsLine('Findings', history.findings),
    history.advice.length > 0 && html('p', { class: 'advice' }, html('strong', {}, 'To mend it: '),
      history.advice.map(({ text }) => text).join(' ')));
}

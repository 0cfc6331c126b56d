// A verdict always has a symbol and a word, so that colour is never the only clue.
import { html, money } from './dom.js';

export const SYMBOLS = { held: '✓', overspent: '✕', stuck: '■', skipped: '–' };

/**
 * @param {import('./types.js').Verdict} verdict
 * @param {number} overspent
 * @param {{held?: string, overspent?: string}} otherWords
 */
export function verdictBadge(verdict, overspent, otherWords) {
  const words = { held: 'Held', overspent: `Overspent by ${money(overspent)}`, stuck: 'Stuck', skipped: 'Skipped', ...otherWords };
  return html('strong', { class: `badge ${verdict}`, 'data-verdict': verdict }, `${SYMBOLS[verdict]} ${words[verdict]}`);
}

/** @param {import('./types.js').History} history */
export const verdictBanner = (history) =>
  html('p', { class: `banner ${history.verdict}`, role: 'status' },
    verdictBadge(history.verdict, history.overspent, history.paid_twice ? { overspent: 'Paid twice' } : {}), ' ', history.why,
    history.replays > 0 && ' It was replayed with a longer lease, after an expiry that nobody scheduled.');

// Runs a view's tasks one after another, and shows that one is running or has failed.
import { html } from './dom.js';
import { say } from './messages.js';

/** @param {HTMLElement} view */
export function activity(view) {
  const line = html('p', { class: 'activity', role: 'status' });
  let queue = Promise.resolve();
  let pending = 0;

  /**
   * @param {string} state
   * @param {string} text
   */
  function show(state, text) {
    line.dataset.state = state;
    line.textContent = text;
  }

  /**
   * @param {string} doing
   * @param {() => Promise<string | void>} task What it returns stays on the line.
   */
  function run(doing, task) {
    pending++;
    view.ariaBusy = 'true';
    queue = queue.then(async () => {
      show('running', doing);
      try {
        show('idle', (await task()) ?? '');
      } catch (error) {
        show('failed', say('page_failed', { reason: error instanceof Error ? error.message : String(error) }));
      }
      view.ariaBusy = String(--pending > 0);
    });
  }

  return { line, run };
}

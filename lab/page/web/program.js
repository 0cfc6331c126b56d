// The learner's own program: the button that starts it afresh after an edit.
import { ask } from './api.js';
import { button, enable } from './dom.js';
import { say } from './messages.js';

/** Views listen for this event on `document`, and play the program again. */
export const PROGRAM_RESTARTED = 'program-restarted';

export function restartButton() {
  const element = button(say('break_reload_program'), async () => {
    enable(element, false);
    // If the lab does not answer, each view says so when it plays the program again.
    await ask('restart', {}).catch(() => {});
    enable(element, true);
    document.dispatchEvent(new Event(PROGRAM_RESTARTED));
  });
  return element;
}

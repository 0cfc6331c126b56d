// The page's one dialog. A new one takes the place of the one that is open.
import { button, firstClickOnly, html } from './dom.js';
import { say } from './messages.js';

/**
 * @param {string} title
 * @param {Node} content
 */
export function openDialog(title, content) {
  document.querySelector('dialog')?.remove();
  const dialog = html('dialog', { 'aria-label': title });
  // The second click of the double-click that opened the dialog may land on this button.
  const close = button(say('page_close'), firstClickOnly(() => dialog.close()));
  dialog.append(html('header', {}, html('h2', {}, title), close), content);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// The bar at the top: the name, and the choice of theme.
import { button, html } from './dom.js';

/** @param {Node} middle */
export function pageHeader(middle) {
  const root = document.documentElement;
  const toggle = button('', () => apply(root.dataset.theme !== 'dark'));
  /** @param {boolean} dark */
  function apply(dark) {
    root.dataset.theme = dark ? 'dark' : 'light';
    toggle.textContent = dark ? 'Light theme' : 'Dark theme';
  }
  apply(matchMedia('(prefers-color-scheme: dark)').matches);
  return html('header', { class: 'page-header' }, html('h1', {}, 'Over', html('span', {}, 'spend')), middle, toggle);
}

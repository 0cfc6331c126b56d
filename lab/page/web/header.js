// The bar at the top: the name, and the settings that apply to every view.
import { button, chooser, html } from './dom.js';
import { language, say } from './messages.js';
import { urlState } from './url-state.js';

// Each is named in itself, for a reader who cannot read the other.
const LANGUAGES = [{ value: 'en', text: 'English' }, { value: 'zh', text: '中文' }];

function themeButton() {
  const root = document.documentElement;
  const toggle = button('', () => {
    apply(root.dataset.theme !== 'dark');
    urlState.set({ theme: root.dataset.theme });
  });
  /** @param {boolean} dark */
  function apply(dark) {
    root.dataset.theme = dark ? 'dark' : 'light';
    toggle.textContent = dark ? say('page_light_theme') : say('page_dark_theme');
  }
  const chosen = urlState.get('theme');
  apply(chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  return toggle;
}

export function languageChooser() {
  const { select } = chooser(say('page_language'), LANGUAGES, language);
  select.addEventListener('change', () => urlState.reloadWith({ lang: select.value }));
  return select;
}

/** @param {import('./types.js').Catalog} catalog */
export function storeChooser({ stores, store }) {
  const options = stores.map(({ name, needs }) =>
    ({ value: name, text: needs ? say('page_store_unavailable', { store: name }) : name, disabled: !!needs }));
  const { select, element } = chooser(say('page_store'), options, store);
  select.addEventListener('change', () => urlState.reloadWith({ store: select.value }));
  return element;
}

/**
 * @param {Node} middle
 * @param {Node[]} settings
 */
export const pageHeader = (middle, ...settings) =>
  html('header', { class: 'page-header' }, html('h1', {}, 'Over', html('span', {}, 'spend')), middle,
    html('div', { class: 'page-settings' }, ...settings, themeButton()));

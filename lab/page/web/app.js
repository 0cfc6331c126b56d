// The workshop page: three tabs, each built when it is first opened.
import { activity } from './activity.js';
import { ask } from './api.js';
import { breakView } from './break-view.js';
import { connectionNotice } from './connection-notice.js';
import { button, html } from './dom.js';
import { loadView } from './load-view.js';
import { pageHeader } from './header.js';
import { matrixView } from './matrix-view.js';
import { urlState } from './url-state.js';

const VIEWS = [
  { id: 'load', title: 'Load', build: loadView },
  { id: 'break', title: 'Break it', build: breakView },
  { id: 'matrix', title: 'Matrix', build: matrixView },
].map((view) => ({
  ...view,
  tab: button(view.title, () => (location.hash = view.id), { role: 'tab' }),
  panel: html('section', { role: 'tabpanel', class: `${view.id}-view`, 'aria-label': view.title, hidden: '' }),
}));

const chosen = () => VIEWS.find((view) => urlState.view() === view.id) ?? VIEWS[0];

/** @param {import('./types.js').Catalog} catalog */
function showChosen(catalog) {
  for (const view of VIEWS) {
    const shown = view === chosen();
    view.tab.ariaSelected = String(shown);
    view.tab.tabIndex = shown ? 0 : -1;
    view.panel.hidden = !shown;
    if (shown && !view.panel.hasChildNodes()) view.build(view.panel, catalog);
  }
}

const tabs = html('nav', { role: 'tablist' }, ...VIEWS.map((view) => view.tab));
tabs.addEventListener('keydown', (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  const next = VIEWS[(VIEWS.indexOf(chosen()) + step + VIEWS.length) % VIEWS.length];
  location.hash = next.id;
  next.tab.focus();
});

const main = html('main');
const { line, run } = activity(main);
main.append(line);
document.body.append(pageHeader(tabs), connectionNotice(), main);

run('Asking the lab for its variants…', async () => {
  const catalog = await ask('catalog');
  main.replaceChildren(...VIEWS.map((view) => view.panel));
  addEventListener('hashchange', () => showChosen(catalog));
  showChosen(catalog);
});

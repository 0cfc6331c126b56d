// What the learner has chosen lives in the address, as #view?name=value, so a link or a reload keeps it.

function parse() {
  const [, view, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, values: new URLSearchParams(query) };
}

/**
 * Commas stay as they are, so that a list can be read aloud.
 * @param {string} view
 * @param {URLSearchParams} values
 */
const hashOf = (view, values) => `#${view}?${values}`.replace(/\?$/, '').replaceAll('%2C', ',');

/** What the page was last built from, or has written since. */
let known = String(parse().values);

/** @typedef {Record<string, string | number | undefined>} Changes An empty value removes its name. */

/** @param {Changes} changes */
function changed(changes) {
  const { view, values } = parse();
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined || value === '') values.delete(name);
    else values.set(name, String(value));
  }
  known = String(values);
  return hashOf(view, values);
}

export const urlState = {
  view: () => parse().view,

  /** @param {string} view Back returns to the view before it. */
  setView: (view) => history.pushState(null, '', hashOf(view, parse().values)),

  /** @param {string} name */
  get: (name) => parse().values.get(name) ?? undefined,

  /** @param {Changes} changes */
  set: (changes) => history.replaceState(null, '', changed(changes)),

  /** @param {Changes} changes For what every part of the page depends on. Back undoes them. */
  reloadWith(changes) {
    history.pushState(null, '', changed(changes));
    location.reload();
  },

  /**
   * Follows Back, Forward and a pasted link. Views read the address only when they are built, so
   * the page reloads if more than the view has changed.
   * @param {() => void} showView
   */
  follow(showView) {
    addEventListener('hashchange', () => (String(parse().values) === known ? showView() : location.reload()));
  },
};

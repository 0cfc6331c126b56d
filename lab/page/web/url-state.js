// What the learner has chosen lives in the address, as #view?name=value, so a link or a reload keeps it.

function parse() {
  const [, view, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, values: new URLSearchParams(query) };
}

/**
 * @param {string} view
 * @param {URLSearchParams} values
 */
const write = (view, values) => history.replaceState(null, '', `#${view}?${values}`.replace(/\?$/, ''));

export const urlState = {
  view: () => parse().view,

  /** @param {string} view */
  setView: (view) => write(view, parse().values),

  /** @param {string} name */
  get: (name) => parse().values.get(name) ?? undefined,

  /** @param {Record<string, string | number | undefined>} changes An empty value removes its name. */
  set(changes) {
    const { view, values } = parse();
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined || value === '') values.delete(name);
      else values.set(name, String(value));
    }
    write(view, values);
  },
};

// A variant's real source, with each request's name beside the line it will reach next.
import { chooser, html } from './dom.js';

/** @type {Record<string, RegExp>} */
const TOKENS = {
  c: /(?<comment>\/\*[^]*?\*\/)|(?<string>"(?:\\.|[^"\n])*")|(?<keyword>\b(?:static|const|extern|return|if|else|while|for)\b|#include)/g,
  sql: /(?<comment>--.*)|(?<string>'[^'\n]*')|(?<keyword>\b[A-Z]{2,}\b)/g,
  lua: /(?<comment>--.*)|(?<string>'[^'\n]*')|(?<keyword>\b(?:local|function|return|if|then|else|end|and|or|not|for|do)\b)/g,
};

/**
 * @param {string} text
 * @param {RegExp} tokens
 */
function highlightedLines(text, tokens) {
  const lines = [html('li')];
  /**
   * @param {string} piece
   * @param {string} [kind]
   */
  const add = (piece, kind) => piece.split('\n').forEach((part, index) => {
    if (index > 0) lines.push(html('li'));
    lines[lines.length - 1].append(html('span', { class: kind }, part));
  });
  let done = 0;
  for (const match of text.matchAll(tokens)) {
    add(text.slice(done, match.index));
    add(match[0], Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0]);
    done = match.index + match[0].length;
  }
  add(text.slice(done).trimEnd());
  return lines;
}

/**
 * The variant's C files, and then the scripts and the SQL that they name.
 * @param {import('./types.js').Variant} variant
 * @param {Record<string, string>} sources
 */
function pathsOf(variant, sources) {
  /**
   * @param {string[]} paths
   * @param {'.lua' | '.sql'} ending
   * @param {(name: string) => string} mention
   */
  const namedIn = (paths, ending, mention) => Object.keys(sources).filter((path) => path.endsWith(ending) &&
    paths.some((each) => sources[each].includes(mention(path.slice(path.lastIndexOf('/') + 1, -ending.length)))));
  const scripts = namedIn(variant.sources, '.lua', (name) => `&script_${name},`)
    .concat(namedIn(variant.sources, '.lua', (name) => `/* Runs ${name}.lua`));
  const statements = namedIn(variant.sources, '.sql', (name) => `&sql_${name}`);
  return [...variant.sources,
    ...scripts, ...namedIn(scripts, '.lua', (name) => `--include ${name}.lua`),
    ...statements, ...namedIn(statements, '.sql', (name) => `--inside ${name}.sql`)];
}

/** @param {Record<string, string>} sources */
export function sourcePane(sources) {
  const { select, element: choice } = chooser('Source', []);
  const listing = html('ol', { tabindex: 0, 'aria-label': 'Source text' });
  /** @type {import('./types.js').Actor[]} */
  let actors = [];

  function draw() {
    const lines = highlightedLines(sources[select.value], TOKENS[select.value.split('.')[1]]);
    for (const { name, next } of actors) {
      const reached = new RegExp(`(_|->)${next?.phase}\\(|\\.${next?.phase} = `);
      const line = next && lines.find((each) => reached.test(each.textContent));
      if (line) line.dataset.next = (line.dataset.next ?? '') + name;
    }
    listing.replaceChildren(...lines);
  }
  select.addEventListener('change', draw);

  return {
    element: html('div', { class: 'source card' }, choice, listing),
    /** @param {import('./types.js').Variant} variant */
    open(variant) {
      select.replaceChildren(...pathsOf(variant, sources).map((path) => html('option', {}, path)));
      listing.scrollTop = 0;
    },
    /** @param {import('./types.js').Actor[]} now */
    follow(now) {
      actors = now;
      draw();
    },
  };
}

// Source as text: its colours, its comments, and which of those would give the answer away.
import { html } from './dom.js';

const QUOTED = String.raw`"(?:\\.|[^"\n\\])*"|'(?:\\.|[^'\n\\])*'`;

/**
 * @param {string} comment
 * @param {string} string
 * @param {string} keywords
 */
const tokens = (comment, string, keywords) =>
  new RegExp(`(?<comment>${comment})|(?<string>${string})|(?<keyword>\\b(?:${keywords})\\b)`, 'g');

const LIKE_C = tokens(String.raw`/\*[^]*?\*/|//.*`, QUOTED,
  'static|const|extern|return|if|else|while|for|try|catch|finally|throw|defer|func|function|async|await|class|import');
const LIKE_PYTHON = tokens('#.*|"""[^]*?"""', QUOTED, 'def|return|if|elif|else|while|for|try|except|finally|with|not|import');

/** @type {Record<string, RegExp>} */
const TOKENS = {
  sql: tokens('--.*', QUOTED, '[A-Z]{2,}'),
  lua: tokens('--.*', QUOTED, 'local|function|return|if|then|else|end|and|or|not|for|do'),
  py: LIKE_PYTHON, rb: LIKE_PYTHON, sh: LIKE_PYTHON, bash: LIKE_PYTHON, pl: LIKE_PYTHON,
};

/**
 * @param {string} path
 * @param {string} text
 */
export function highlightedLines(path, text) {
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
  for (const match of text.matchAll(TOKENS[path.slice(path.lastIndexOf('.') + 1)] ?? LIKE_C)) {
    add(text.slice(done, match.index));
    add(match[0], Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0]);
    done = match.index + match[0].length;
  }
  add(text.slice(done).trimEnd());
  return lines;
}

const HEADING_OF_A_MISTAKE = /^\/\*(?:(?!\*\/)[^])*Mends: +nothing[^]*?\*\/\n/;
const ANSWER_IN_HEADING = /^ \* (Breaks when|See it):.*\n(?: \* {2,}.*\n)*/gm;
const REMARK_AFTER_CODE = /(?<=[;,]) \/\*.*\*\/$/gm; // Such as "By now someone else may have set it."

/** @param {string} text One of our own files. */
export const withoutTheAnswer = (text) =>
  text.replace(HEADING_OF_A_MISTAKE, '').replace(ANSWER_IN_HEADING, '').replace(REMARK_AFTER_CODE, '');

const BREAK_IN_A_PARAGRAPH = /(?<=[^*\n])\n +\* +(?![ $]|Mends:|Breaks when:|See it:)/g;
const SPACES_AFTER_A_LABEL = /(?<=^ \* (?:Mends:|See it:)?) +/gm;
const ALIGNING_SPACES = /^ {17,}/gm;

/**
 * The files are laid out for a wide editor. This makes each comment whole paragraphs, and pulls aligned lines in.
 * @param {string} text One of our own files.
 */
export const forANarrowPane = (text) =>
  text.replace(BREAK_IN_A_PARAGRAPH, ' ').replace(SPACES_AFTER_A_LABEL, ' ').replace(ALIGNING_SPACES, ' '.repeat(12));

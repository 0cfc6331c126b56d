// The page's words. They come from the lab's catalogue, in lab/messages/.
import { urlState } from './url-state.js';

const savedReport = document.getElementById('report')?.textContent;

/** @type {{language: string, messages: Record<string, string>}} */
const catalogue = savedReport
  ? JSON.parse(savedReport).words
  : await (await fetch(`/messages?${new URLSearchParams({ lang: urlState.get('lang') ?? '' })}`)).json();

export const { language } = catalogue;
document.documentElement.lang = language;

/**
 * @param {string} name
 * @param {Record<string, string | number>} values For the message's {placeholders}.
 */
export const say = (name, values = {}) =>
  catalogue.messages[name].replace(/\{(\w+)\}/g, (placeholder, key) => String(values[key] ?? placeholder));

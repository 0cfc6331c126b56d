// Making elements. Strings become text nodes, never markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/**
 * @param {string} text
 * @param {() => unknown} act
 * @param {Attributes} attributes
 */
export function button(text, act, attributes = {}) {
  const element = html('button', { type: 'button', ...attributes }, text);
  element.addEventListener('click', () => element.ariaDisabled !== 'true' && act());
  return element;
}

/**
 * Uses aria-disabled, because the disabled attribute would drop the keyboard's focus.
 * @param {HTMLButtonElement} element
 * @param {boolean} enabled
 */
export function enable(element, enabled) {
  element.ariaDisabled = String(!enabled);
}

/**
 * @param {string} label
 * @param {string[]} options
 */
export function chooser(label, options) {
  const select = html('select', { 'aria-label': label }, ...options.map((text) => html('option', {}, text)));
  return { select, element: html('label', { class: 'chooser' }, label, select) };
}

/** @param {number} amount */
export const money = (amount) => amount.toLocaleString('en-US');

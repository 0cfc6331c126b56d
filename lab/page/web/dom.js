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
 * A key that is held down presses it only once.
 * @param {string} text
 * @param {(click: MouseEvent) => unknown} act
 * @param {Attributes} attributes
 */
export function button(text, act, attributes = {}) {
  const element = html('button', { type: 'button', ...attributes }, text);
  element.addEventListener('click', (click) => element.ariaDisabled !== 'true' && act(click));
  element.addEventListener('keydown', (key) => key.repeat && key.key === 'Enter' && key.preventDefault());
  return element;
}

/**
 * For a button on which a double-click means one click.
 * @param {() => unknown} act
 */
export const firstClickOnly = (act) => (/** @type {MouseEvent} */ click) => click.detail <= 1 && act();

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
 * @param {(string | {value: string, text: string, disabled?: boolean})[]} options
 * @param {string} [chosen] It is ignored if it is none of the options.
 */
export function chooser(label, options, chosen) {
  const select = html('select', { 'aria-label': label }, ...options.map((option) => {
    const { value, text, disabled } = typeof option === 'string' ? { value: option, text: option } : option;
    return html('option', { value, disabled, selected: value === chosen }, text);
  }));
  return { select, element: html('label', { class: 'chooser' }, label, select) };
}

/** @param {number} amount */
export const money = (amount) => amount.toLocaleString('en-US');

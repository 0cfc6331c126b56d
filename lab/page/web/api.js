// Calls the lab's HTTP API.
import { language } from './messages.js';

const token = new URLSearchParams(location.search).get('token');

/**
 * @param {string} name
 * @param {object} [body] If it is given, the request is a POST.
 * @returns {Promise<any>}
 */
export async function ask(name, body) {
  const response = await fetch(`/api/${name}?lang=${language}`, {
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
  }).catch(() => {
    throw new Error('the lab does not answer. Look at its terminal, and start overspend ui again');
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

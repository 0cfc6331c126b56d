// What my_lock.js and mended.js share: the settings, Redis and the HTTP route.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Redis } from 'ioredis';

/** @param {string} name */
function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}, or start this with overspend check.`);
  return value;
}

export const LEASE_MS = Number(setting('LEASE_MS'));

// Two connections, so that a renewal never waits behind a slow read or write.
export const locks = new Redis(setting('REDIS_URL'));
export const budgets = new Redis(setting('REDIS_URL'));

/** @typedef {(kmcode: string, jine: number) => Promise<string>} Reimburse */

/**
 * @param {import('node:http').IncomingMessage} request
 * @param {Reimburse} reimburse
 * @returns {Promise<[status: number, code: string]>}
 */
async function route(request, reimburse) {
  if (request.method !== 'POST' || request.url !== '/reimbursement') return [404, 'not_found'];
  const { kmcode, jine } = Object(await json(request).catch(() => null));
  if (typeof kmcode !== 'string' || !/^\d+$/.test(kmcode)) return [400, 'invalid_kmcode'];
  if (!Number.isSafeInteger(jine) || jine <= 0) return [400, 'invalid_jine'];
  try {
    return [200, await reimburse(kmcode, jine)];
  } catch (error) {
    console.error(error);
    return [500, 'outcome_unknown'];
  }
}

/** @param {Reimburse} reimburse */
export function serve(reimburse) {
  createServer(async (request, response) => {
    const [status, code] = await route(request, reimburse);
    response.writeHead(status, { 'Content-Type': 'application/json' });
    response.end(JSON.stringify({ code }));
  }).listen(Number(setting('PORT')), '127.0.0.1');
}

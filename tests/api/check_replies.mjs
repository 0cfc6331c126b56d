// usage: node check_replies.mjs OPENAPI_FILE REPLIES_FILE
// Validates the document, then each reply (a line of {method, path, status, head, body}).
// Prints what the document has and no reply showed. Faults go to standard error, and exit with 1.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(new URL('../browser/', import.meta.url));
const SwaggerParser = require('@apidevtools/swagger-parser');
const Ajv = require('ajv/dist/2020');
const addFormats = require('ajv-formats');

// Any other header that the service sends must be in the document.
const HEADERS_OF_HTTP = ['connection', 'content-length', 'content-type', 'date'];

const [documentFile, repliesFile] = process.argv.slice(2);
const api = await SwaggerParser.validate(documentFile, { resolve: { external: false } });
const ajv = addFormats(new Ajv({ strictTypes: false }));

// OpenAPI's own schema does not look inside schemas. Ajv refuses a keyword that it does not know.
function compileSchemas(node) {
  for (const [key, value] of Object.entries(node)) {
    if (key === 'schema') ajv.compile(value);
    else if (value instanceof Object) compileSchemas(value);
  }
}

function validate(what, schema, value) {
  if (!ajv.validate(schema, value)) throw new Error(ajv.errorsText(ajv.errors, { dataVar: what }));
}

function findResponse({ method, path, status }) {
  const { NotFound, WrongMethod } = api.components.responses;
  const template = Object.keys(api.paths).find((each) =>
    new RegExp(`^${each.replace(/{\w+}/g, '[^/?]+')}(\\?|$)`).test(path),
  );
  if (!template) return NotFound;
  const operation = api.paths[template][method.toLowerCase()];
  if (!operation) return WrongMethod;
  if (status === 200) unseen.delete(operation.operationId);
  const response = operation.responses[status] ?? operation.responses[`${String(status)[0]}XX`];
  if (!response) throw new Error('the status is not in the document');
  return response;
}

function checkHeaders(response, headers) {
  const known = new Headers(HEADERS_OF_HTTP.map((name) => [name, '']));
  for (const [name, { required, schema }] of Object.entries(response.headers)) {
    known.set(name, '');
    if (headers.has(name)) validate(name, schema, headers.get(name));
    else if (required) throw new Error(`${name} is missing`);
  }
  for (const name of headers.keys()) {
    if (!known.has(name)) throw new Error(`${name} is not in the document`);
  }
}

function checkReply(reply) {
  const response = findResponse(reply);
  const lines = [...reply.head.matchAll(/^([\w-]+): (.*)$/gm)];
  const headers = new Headers(lines.map(([, name, value]) => [name, value]));
  checkHeaders(response, headers);
  const [type] = headers.get('content-type').split(';');
  if (!response.content[type]) throw new Error(`${type} is not in the document`);
  const body = type.endsWith('json') ? JSON.parse(reply.body) : reply.body;
  validate('body', response.content[type].schema, body);
  if (type === 'application/problem+json') validate('status', { const: reply.status }, body.status);
  unseen.delete(body.code);
}

compileSchemas(api);
const operations = Object.values(api.paths).flatMap((path) => Object.values(path));
const unseen = new Set([
  ...operations.flatMap((operation) => operation.operationId ?? []),
  ...api.components.schemas.Problem.properties.code.enum,
]);
for (const line of readFileSync(repliesFile, 'utf8').split('\n').filter(Boolean)) {
  const reply = JSON.parse(line);
  try {
    checkReply(reply);
  } catch (fault) {
    console.error(`${reply.method} ${reply.path} ${reply.status}: ${fault.message}\n${reply.body}`);
    process.exitCode = 1;
  }
}
console.log([...unseen].join(' '));

// Uses `tabwire mcp` as a real client does: node mcp-client.mjs BINARY FORM_URL LONG_PAGE_URL

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

const [binary, formUrl, longUrl] = process.argv.slice(2);
const client = new Client({ name: 'test', version: '1' });
const env = { TABWIRE_HOME: process.env.TABWIRE_HOME };
mkdirSync('out');
await client.connect(new StdioClientTransport({ command: binary, args: ['mcp', '--write-root', 'out'], env }));

async function call(name, args = {}, { fails = false } = {}) {
  const result = await client.callTool({ name, arguments: args });
  const { text } = result.content[0];
  assert.equal(result.isError ?? false, fails, `${name}: ${text}`);
  assert.equal(result.structuredContent, undefined);
  assert.ok(text.isWellFormed());
  return { text, image: result.content.find(({ type }) => type === 'image') };
}

function checkSchema(schema, where) {
  assert.equal(typeof schema.type, 'string', where);
  for (const word of ['oneOf', 'anyOf', 'allOf', '$ref']) assert.ok(!(word in schema), where);
  if (schema.type === 'array') checkSchema(schema.items, `${where}[]`);
  for (const name of schema.required ?? []) assert.ok(name in schema.properties, `${where}.${name}`);
  for (const [name, property] of Object.entries(schema.properties ?? {})) checkSchema(property, `${where}.${name}`);
}

function checkTools(tools) {
  for (const { name, description, inputSchema, annotations } of tools) {
    assert.match(name, /^[a-z_]{1,40}$/);
    assert.ok(description, name);
    assert.equal(inputSchema.type, 'object');
    checkSchema(inputSchema, name);
    assert.ok(annotations.readOnlyHint || annotations.destructiveHint, name);
  }
}

function jpegSize(bytes) {
  let at = 2;
  while (bytes[at + 1] !== 0xc0) at += 2 + bytes.readUInt16BE(at + 2);
  return { height: bytes.readUInt16BE(at + 5), width: bytes.readUInt16BE(at + 7) };
}

const { tools } = await client.listTools();
checkTools(tools);
assert.ok(tools.length >= 12 && tools.length <= 18, `${tools.length} default tools`);
const tokens = countTokens(JSON.stringify(tools));
assert.ok(tokens <= 2000, `the default tools take ${tokens} tokens`);
assert.match(client.getInstructions(), /untrusted/);
const named = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
assert.ok(named.snapshot.annotations.readOnlyHint && named.click.annotations.destructiveHint);
assert.ok(named.click.inputSchema.properties.tab);

// Opening the form, filling it, submitting it and seeing the confirmation are two calls.
const { text: controls } = await call('navigate', { url: formUrl });
assert.match(controls, /^\[untrusted/);
const ref = (name) => controls.match(new RegExp(`"${name}" \\[(e\\d+)\\]`))[1];
const fields = { [ref('First name')]: 'Zoë', [ref('Email')]: 'z@example.test', [ref('Accept terms')]: true };
assert.match((await call('form_fill', { fields, submit: ref('Submit') })).text, /Thanks, Zoë/);
assert.match((await call('eval', { js: 'submitted.terms' })).text, /"on"/);

// A second user has a session and a browser of its own, which end with the server too.
await call('eval', { js: 'document.cookie = "user=buyer"' });
await call('call', { op: 'session.start', session: 'seller', params: { isolated: true } });
await call('call', { op: 'navigate', session: 'seller', url: formUrl });
assert.match((await call('call', { op: 'eval', session: 'seller', js: '"<" + document.cookie + ">"' })).text, /"<>"/);
assert.match((await call('eval', { js: 'document.cookie' })).text, /user=buyer/);

// Some clients send numbers and booleans as strings.
await call('click', { x: '5', y: '5', diff: 'true' });
assert.match((await call('click', { target: 'e9999' }, { fails: true })).text, /error \w+: .*\nhint: /);
await call('eval', { js: '"😀".slice(0, 1)' });

assert.match((await call('help')).text, /tabs\.open/);
assert.match((await call('help', { topic: 'hover' })).text, /target/);
assert.match((await call('call', { op: 'state' })).text, /form\.html/);
assert.match((await call('call', { op: 'invite', params: { owner: 'x' } }, { fails: true })).text, /access_denied/);
assert.match((await call('call', { op: 'rotate' }, { fails: true })).text, /not offered over MCP/);
await call('help', { topic: 'all', enable: true });
const all = (await client.listTools()).tools;
checkTools(all);
assert.ok(all.some(({ name }) => name === 'tabs_open') && !all.some(({ name }) => ['revoke', 'rotate'].includes(name)));

writeFileSync('id_ed25519', '-----BEGIN OPENSSH PRIVATE KEY-----\n');
assert.match((await call('upload', { target: 'input', file: 'id_ed25519' }, { fails: true })).text, /path_forbidden/);
assert.match((await call('screenshot', { file: 'beside.png' }, { fails: true })).text, /path_forbidden/);

await call('navigate', { url: longUrl });
const { image } = await call('screenshot', { full: true, file: 'out/long.png' });
assert.equal(jpegSize(Buffer.from(image.data, 'base64')).height, 2000);
assert.equal(readFileSync('out/long.png').readUInt32BE(20), 12000);

await client.close();

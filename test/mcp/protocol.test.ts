import { expect, test } from 'vitest';
import { conversation, project } from '../agents/support';
import type { Box } from '../support/box';

/** Sends the requests and closes the server's input. Every line that comes back must be a JSON-RPC message. */
function exchange(box: Box, ...requests: [method: string, params?: object][]) {
  const input = requests.map(([method, params], id) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`).join('');
  const { code, stdout, stderr } = box.unturn(['mcp'], { input });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const replies = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(replies.map(({ jsonrpc }) => jsonrpc)).toEqual(requests.map(() => '2.0'));
  return replies.sort((a, b) => a.id - b.id);
}

const initialize = (protocolVersion: string): [string, object] => [
  'initialize',
  { protocolVersion, capabilities: {}, clientInfo: { name: 'test', version: '1' } },
];

test.each(['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'])(
  'a client of %s is answered in its own revision, to its last call',
  (revision) => {
    const box = project();
    conversation(box, 'me').turn('Drop b', 'rm b.txt');
    const [hello, listed] = exchange(box, initialize(revision), ['tools/call', { name: 'list', arguments: {} }]);
    expect(hello.result).toMatchObject({ protocolVersion: revision, capabilities: { tools: {} } });
    expect(listed.result.content).toEqual([{ type: 'text', text: expect.stringContaining('Drop b') }]);
  },
);

test('a client of 2026-07-28 gets the refusal that makes it fall back to the handshake', () => {
  const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28', 'io.modelcontextprotocol/clientCapabilities': {} };
  const [probe, hello] = exchange(project(), ['server/discover', { _meta }], initialize('2025-11-25'));
  expect([probe.error.code, hello.result.protocolVersion]).toEqual([-32601, '2025-11-25']);
});

test('a tool that needs no arguments can be called without any', () => {
  const [, status] = exchange(project(), initialize('2025-11-25'), ['tools/call', { name: 'status' }]);
  expect(status.result).toEqual({ content: [{ type: 'text', text: expect.stringContaining('Workspace: ') }] });
});

test('a reply is valid Unicode, also where a line is cut inside a character', () => {
  const box = project();
  conversation(box, 'me').turn('Smile', `echo ${'😀'.repeat(600)} >smiles.txt`);
  const [, shown] = exchange(box, initialize('2025-11-25'), ['tools/call', { name: 'show', arguments: { turn: 1 } }]);
  const [{ text }] = shown.result.content;
  expect([text.includes('more characters'), text.isWellFormed()]).toEqual([true, true]);
});

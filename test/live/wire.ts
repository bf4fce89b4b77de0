import type { ServerResponse } from 'node:http';

/** What the model says next: words, or a call with JSON arguments or free-form text. */
export type Move = ({ say: string } | { tool: string; input: object | string; namespace?: string }) & {
  /** More of the same answer, such as parallel calls. Anthropic's format only. */
  also?: Move[];
  /** The streamed answer never ends. Anthropic's format only. */
  endless?: boolean;
};

export interface Dialect {
  route: RegExp;
  answer(response: ServerResponse, move: Move, id: string, streaming: boolean): void;
}

export function sendJson(response: ServerResponse, body: object, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function sendEvents(response: ServerResponse, events: ({ type?: string; [field: string]: unknown } | string)[], end = true) {
  const frame = (event: (typeof events)[number]) =>
    typeof event === 'string'
      ? `data: ${event}\n\n`
      : `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(events.map(frame).join(''));
  if (end) response.end();
}

const anthropicMessages: Dialect = {
  route: /\/messages$/,
  answer(response, move, id, streaming) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', usage };
    const moves = [move, ...(move.also ?? [])];
    const content = moves.map((part, index) =>
      'say' in part
        ? { type: 'text', text: part.say }
        : { type: 'tool_use', id: `toolu_${id}_${index}`, name: part.tool, input: part.input },
    );
    const stop_reason = moves.some((part) => 'tool' in part) ? 'tool_use' : 'end_turn';
    if (!streaming) return sendJson(response, { ...message, content, stop_reason });
    const blocks = moves.flatMap((part, index) => {
      const [empty, delta] =
        'say' in part
          ? [{ text: '' }, { type: 'text_delta', text: part.say }]
          : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(part.input) }];
      return [
        { type: 'content_block_start', index, content_block: { ...content[index], ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    });
    const start = { type: 'message_start', message: { ...message, content: [], stop_reason: null } };
    if (move.endless) return sendEvents(response, [start, ...blocks.slice(0, -1)], false);
    sendEvents(response, [start, ...blocks, { type: 'message_delta', delta: { stop_reason }, usage }, { type: 'message_stop' }]);
  },
};

const openAiResponses: Dialect = {
  route: /\/responses$/,
  answer(response, move, id) {
    let item: object = {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'output_text', text: 'say' in move ? move.say : '' }],
    };
    if ('tool' in move) {
      const call = { call_id: `call_${id}`, name: move.tool, namespace: move.namespace };
      item =
        typeof move.input === 'string'
          ? { ...call, type: 'custom_tool_call', input: move.input }
          : { ...call, type: 'function_call', arguments: JSON.stringify(move.input) };
    }
    sendEvents(response, [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', output_index: 0, item: { id: `item_${id}`, ...item } },
      {
        type: 'response.completed',
        response: { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
      },
    ]);
  },
};

const openAiChat: Dialect = {
  route: /\/chat\/completions$/,
  answer(response, move, id, streaming) {
    const message =
      'say' in move
        ? { role: 'assistant', content: move.say }
        : {
            role: 'assistant',
            content: null,
            tool_calls: [
              {
                index: 0,
                id: `call_${id}`,
                type: 'function',
                function: { name: move.tool, arguments: JSON.stringify(move.input) },
              },
            ],
          };
    const finish_reason = 'say' in move ? 'stop' : 'tool_calls';
    const head = {
      id: `chat_${id}`,
      created: 0,
      model: 'scripted',
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    };
    if (!streaming)
      return sendJson(response, { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }] });
    const chunk = (choice: object) => ({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
    sendEvents(response, [chunk({ delta: message, finish_reason: null }), chunk({ delta: {}, finish_reason }), '[DONE]']);
  },
};

const geminiContent: Dialect = {
  route: /generateContent$/i,
  answer(response, move, _id, streaming) {
    const part = 'say' in move ? { text: move.say } : { functionCall: { name: move.tool, args: move.input } };
    const body = {
      candidates: [{ index: 0, finishReason: 'STOP', content: { role: 'model', parts: [part] } }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    };
    if (streaming) sendEvents(response, [body]);
    else sendJson(response, body);
  },
};

export const DIALECTS = [anthropicMessages, openAiResponses, openAiChat, geminiContent];

import { z } from 'zod';
import { badUsage } from '../engine';

/** About 4,000 tokens, well under every agent's limit for a tool's reply. */
const PAGE_LENGTH = 16_000;
const LINE_LENGTH = 1000;

export const pageInput = z.number().int().min(1).optional().describe('Which page of a long reply, from 1.');

/** One page of the lines, with a last line that says how to get the next. */
export function paged(lines: string[], page = 1): string {
  const pages: string[][] = [[]];
  let room = PAGE_LENGTH;
  for (const whole of lines.flatMap((line) => line.split('\n'))) {
    const excess = whole.length - LINE_LENGTH;
    const line = excess > 0 ? `${whole.slice(0, LINE_LENGTH)}… [${excess} more characters]` : whole;
    if (line.length >= room) {
      pages.push([]);
      room = PAGE_LENGTH;
    }
    pages.at(-1)?.push(line);
    room -= line.length + 1;
  }
  const chosen = pages[page - 1];
  if (!chosen) throw badUsage(`There is no page ${page}; the last is ${pages.length}.`);
  const more = page < pages.length ? ` Call again with page: ${page + 1} for more.` : '';
  return [...chosen, ...(pages.length > 1 ? [`[Page ${page} of ${pages.length}.${more}]`] : [])].join('\n');
}

// No Intl here: its start-up alone costs more than listing 5,000 turns.

/** `1,204`, or with a noun `1 file` and `1,204 files`. */
export function count(amount: number, noun?: string): string {
  const digits = amount < 1000 ? String(amount) : String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
  return noun ? `${digits} ${noun}${amount === 1 ? '' : 's'}` : digits;
}

export function byteSize(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function ago(time: number, now = Date.now()): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

export function shorten(text: string, width: number): string {
  if (text.length <= width) return text;
  const characters = [...text];
  return characters.length <= width ? text : `${characters.slice(0, width - 1).join('')}…`;
}

/** `a, b and 3 more`. */
export function someOf(items: string[], most = 3): string {
  return items.length <= most ? items.join(', ') : `${items.slice(0, most).join(', ')} and ${count(items.length - most)} more`;
}

/** The blocks of lines that hold any, with a blank line between them. */
export function paragraphs(blocks: string[][]): string {
  return blocks
    .filter((block) => block.length)
    .map((block) => block.join('\n'))
    .join('\n\n');
}

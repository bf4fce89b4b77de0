// Wording that every front end shares. The browser imports it too, so it imports nothing.

/** `1,204`, or with a noun `1 file` and `1,204 files`. Not Intl, whose start-up costs more than listing 5,000 turns. */
export function count(amount: number, noun?: string): string {
  const digits = amount < 1000 ? String(amount) : String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
  return noun ? `${digits} ${noun}${amount === 1 ? '' : 's'}` : digits;
}

export function byteSize(bytes: number): string {
  if (bytes < 1e3) return count(bytes, 'byte');
  if (bytes < 1e6) return `${(bytes / 1e3).toFixed(1)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** At most `width` characters, none of them cut in two. */
export function shorten(text: string, width: number): string {
  if (text.length <= width) return text;
  const characters = [...text.slice(0, width * 2 + 1)];
  if (characters.length <= width) return text;
  const kept = characters.slice(0, width - 1).join('');
  return `${kept.trimEnd()}…`;
}

/** Control characters, and those that reorder text, made visible. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\udc80-\udcff]/gu, (character) => {
    const code = character.charCodeAt(0);
    const named = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }[character];
    return (
      named ?? (code < 0x100 || code >= 0xdc80 ? `\\x${(code & 0xff).toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`)
    );
  });
}

/** `turn 3`, or `turns 3, 4 and 7`. */
export function turnsInWords(turns: number[]): string {
  const sorted = turns.toSorted((a, b) => a - b);
  return sorted.length === 1 ? `turn ${sorted[0]}` : `turns ${sorted.slice(0, -1).join(', ')} and ${sorted.at(-1)}`;
}

/** `a, b and 3 more`. */
export function someOf(items: string[], most = 3): string {
  return items.length <= most ? items.join(', ') : `${items.slice(0, most).join(', ')} and ${count(items.length - most)} more`;
}

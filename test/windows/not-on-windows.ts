// The one place that says which tests cannot apply on Windows or under Wine, and why. Each is skipped with its reason.

/** A test is skipped at its first script that needs one of these. */
export const BY_SCRIPT: [script: RegExp, reason: string][] = [
  [/\bln -\w*s/, 'Wine 8 has no symbolic links'],
  [/\bchmod (?!(444|644) )|\bumask\b|\bchown\b/, 'Windows has no permission bits'],
  [/\bmkfifo\b/, 'Windows has no named pipes among its files'],
];

/** By `file > describe > name`. */
export const BY_NAME: [name: RegExp, reason: string][] = [];

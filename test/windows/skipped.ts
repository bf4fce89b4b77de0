// The tests that cannot apply on Windows or under Wine. Each is skipped with its reason.

/** A test is skipped at its first script that needs one of these. */
export const BY_SCRIPT: [script: RegExp, reason: string][] = [
  [/\bln -\w*s/, 'Wine 8 has no symbolic links'],
  [/\bchmod (?!(444|644) )|\bumask\b|\bchown\b/, 'Windows has no permission bits'],
  [/\bgit\b.* submodule\b/, '`git submodule` is a shell script, which this build of git lacks'],
  [/\bmkfifo\b/, 'Windows has no named pipes among its files'],
];

/** By `file > describe > name`. */
export const BY_NAME: [name: RegExp, reason: string][] = [
  [/damage\.test.*, '(empty|cut)'$/, 'it takes the way that garbage does, and Wine is slow'],
  [/names in any script, in no encoding/, 'Windows forbids such names'],
  [/passes SIG\w+ on|ends cleanly on a signal|at Ctrl-C/, 'Windows has no signals to send'],
];

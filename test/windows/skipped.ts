// The tests that cannot apply on Windows or under Wine. Each is skipped with its reason.

/** A test is skipped at its first script that needs one of these. */
export const BY_SCRIPT: [script: RegExp, reason: string][] = [
  [/\bln -\w*s/, 'Wine 8 has no symbolic links'],
  [/\bchmod (?!(444|644) )|\bumask\b|\bchown\b/, 'Windows has no permission bits'],
  [/\bgit\b.* (submodule|filter-branch)\b/, 'that command is a shell script, which this build of git lacks'],
  [/node\.exe/, "Linux's bash cannot start Windows's Node"],
  [/\bmkfifo\b/, 'Windows has no named pipes among its files'],
];

/** By `file > describe > name`. */
export const BY_NAME: [name: RegExp, reason: string][] = [
  [/damage\.test.*, '(empty|cut)'$/, 'it takes the way that garbage does, and Wine is slow'],
  [
    /passes SIG\w+ on|ends cleanly on a signal|at Ctrl-C|after a crash just past the write|whose process was killed|after a run was killed/,
    'Windows has no signals to send',
  ],
  [
    /doctor\.test.*(a healthy set-up|a lost hook|runs every hook|finds hooks that look right)|hooks that version 0\.1\.0 wrote/,
    'Wine has no PowerShell, in which these hooks run',
  ],
  [/macOS's placeholder for git/, 'its git is a shell script'],
  [/says that a mistyped command is not found|refuses where `grpe/, "Wine's cmd words that differently"],
  [/a scratch copy that is in use stays|when an undo closed its turn/, "Linux's bash cannot start Windows's Node"],
  [/cli\/start\.test/, "it builds, and the bundler here is Linux's"],
  [/a git URL builds by itself/, 'npm clones with `git submodule`, which this build of git lacks'],
  [/stamp-check\.test.*(a new mode|both ends)/, 'Windows has no permission bits'],
  [
    /a program that hangs is ended|ends the command and removes the copy when cancelled/,
    'Wine cannot end the Linux program that stands in',
  ],
  [
    /a store of format 1 (is rewound|gives back every byte)|`git unturn` answer|npm pack's tarball/,
    'Wine 8 has no symbolic links',
  ],
  [
    /names in any script, in no encoding|runs from an awkward home|control characters in prompts, names|find\.test.*(finds prompts, paths|tells the latest)/,
    'Windows forbids such names',
  ],
  [
    /moves\.test\.ts > (?!a new clone)|a moved workspace keeps its history|a move is called that|a repository made anew stays|leaves a file uncertain that it made|rewritten and renamed in one go|damage\.test.*'folder'/,
    'Wine has no birth times',
  ],
  [
    /recorder\.test.*(to the recorder, over a socket|is stuck|of another version|starts a recorder|out of watches|raises no event|a second thread|answers a prompt)|is recorded the same through the recorder/,
    'on Windows, hooks do their own work',
  ],
];

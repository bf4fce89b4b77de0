// What a plan and its steps say to the person.

export interface PlanRow {
  path: string;
  note?: string;
  /** The resulting lines of a close merge, or a conflict's regions. */
  lines?: string[];
  /** For what stays: a shell command that takes it after all. */
  command?: string;
}

export interface PlanSection {
  kind:
    | 'restored'
    | 'removed'
    | 'merged'
    | 'overwritten'
    | 'outside'
    | 'conflicts'
    | 'kept'
    | 'uncertain'
    | 'skipped'
    | 'remaining'
    | 'git'
    | 'git-offered';
  heading: string;
  rows: PlanRow[];
}

export interface Warning {
  kind:
    | 'running'
    | 'other-branch'
    | 'uncertain'
    | 'dependencies'
    | 'outside'
    | 'unrecorded'
    | 'markers'
    | 'head-moved'
    | 'branch-deleted'
    | 'staged'
    | 'git'
    | 'pushed'
    | 'worktree'
    | 'moved'
    | 'passed-over'
    | 'reaches-back'
    | 'lost-name'
    | 'region-kept'
    | 'doubled'
    | 'idle-exclusion'
    | 'chat'
    | 'database'
    | 'effect'
    | 'detected';
  /** One sentence for the person. */
  message: string;
  /** A shell command that deals with it. */
  command?: string;
  /** Set where it keeps the result from being complete: the name of what stays. */
  remains?: string;
  /** For an item of git's that can be asked for: what would then become of it. */
  effect?: string;
}

export interface StepDescription {
  sections: PlanSection[];
  warnings: Warning[];
}

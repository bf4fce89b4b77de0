/** What a scan may still take in: of the workspace, or of one ignored folder. */
export interface Budget {
  files: number;
  bytes: number;
  /** For the large files in an ignored folder, where a limit has been set for it. */
  largeBytes?: number;
}

export class OverBudget extends Error {
  constructor(readonly budget: Budget) {
    super('Over budget');
  }
}

export function spend(budgets: Budget[], files: number, bytes: number): void {
  for (const budget of budgets) {
    budget.files -= files;
    budget.bytes -= bytes;
  }
  const spent = budgets.findLast((budget) => budget.files < 0 || budget.bytes < 0);
  if (spent) throw new OverBudget(spent);
}

/** False where a folder has no room for the large file, which then is left out alone. */
export function spendLarge(budgets: Budget[], bytes: number): boolean {
  const folder = budgets.find(({ largeBytes }) => largeBytes !== undefined);
  if (folder?.largeBytes === undefined) return true;
  if (bytes > folder.largeBytes) return false;
  folder.largeBytes -= bytes;
  return true;
}

/** What a scan may still take in: of the workspace, or of one ignored folder. */
export interface Budget {
  files: number;
  bytes: number;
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

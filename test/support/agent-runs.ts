import type { Project } from './project';

/** One turn of an agent, with a shell call for each script. */
export async function agentRuns(box: Project, ...scripts: string[]) {
  await box.prompt();
  for (const script of scripts) await box.tool(script);
  await box.stop();
}

import { execFileSync } from 'node:child_process';

/** Does to the files what a captured tool call did. */
export function actOut(cwd, input) {
  const sh = (script) => execFileSync('sh', ['-c', script], { cwd });
  const text = JSON.stringify(input);
  if (text.includes('goodbye')) sh('[ ! -f hello.txt ] || echo goodbye >hello.txt');
  else if (text.includes('hello.txt')) sh('echo hello >hello.txt');
  else if (/^(rm|touch) /.test(input.command ?? '')) sh(input.command.replace('; exit 3', ''));
}

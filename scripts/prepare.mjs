// npm runs this after `npm ci`, before `npm pack`, and to install from a git URL. Plain JavaScript, since tsx may be missing.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;

// For `npm install -g <git URL>`, npm prepares its temporary clone with `-g` still on. So it installs no
// build tools there, and it links the global folder to the clone, which it deletes a moment later.
if (isGlobal === 'true' && !fs.existsSync('node_modules/tsx')) {
  execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  const inTemporaryClone = path.basename(process.cwd()).startsWith('git-clone');
  if (inTemporaryClone && fs.existsSync(installed) && fs.realpathSync(installed) === fs.realpathSync('.')) {
    fs.unlinkSync(installed);
    fs.mkdirSync(installed);
  }
}

execSync('npm run build --global=false --silent', { stdio: 'inherit' });

import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { SETTINGS } from '../../../src/engine';

const PAGE = path.join(import.meta.dirname, '../../../docs/settings.md');
const MARKER = '<!-- The rest is made from the code: npx vitest run test/engine/base/settings-doc -u -->\n';

it('docs/settings.md has every setting', async () => {
  const rows = Object.entries(SETTINGS).map(([key, spec]) => {
    const choices = spec.choices ? ` One of ${spec.choices.map((choice) => `\`${choice}\``).join(', ')}.` : '';
    return `| \`${key}\` | \`${JSON.stringify(spec.default)}\` | ${spec.description}${choices} |\n`;
  });
  const [written] = fs.readFileSync(PAGE, 'utf8').split(MARKER);
  await expect(`${written}${MARKER}\n| Setting | Default | Meaning |\n|---|---|---|\n${rows.join('')}`).toMatchFileSnapshot(PAGE);
});

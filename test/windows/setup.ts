import { beforeEach } from 'vitest';
import { Box } from '../support/box';
import { BY_NAME, BY_SCRIPT } from './skipped';

const { sh } = Box.prototype;

beforeEach(({ task, skip }) => {
  for (const [name, reason] of BY_NAME) if (name.test(task.fullName)) skip(reason);
  Box.prototype.sh = function (script, cwd) {
    for (const [pattern, reason] of BY_SCRIPT) if (pattern.test(script)) skip(reason);
    return sh.call(this, script, cwd);
  };
});

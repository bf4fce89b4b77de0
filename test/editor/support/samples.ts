import fs from 'node:fs';
import path from 'node:path';
import type { Box } from '../../support/box';
import { ROOT } from './programs';

/** Runs if it is ever taken for markup, and is a valid file name everywhere but on Windows. */
export const MARKUP = `<img src=x onerror="document.title='hacked'">`;
export const MARKUP_NAME = process.platform === 'win32' ? '&lt;b&gt;.txt' : `${MARKUP}.txt`;
export const SECRET = 'hunter2-do-not-show';

const CART = `import { formatPrice } from './money';

export interface Item {
  name: string;
  price: number;
  quantity: number;
}

/**
 * Adds up a customer's cart.
 */
export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.quantity;
  }
  return sum;
}

export function isEmpty(items: Item[]): boolean {
  return items.length === 0;
}

export function count(items: Item[]): number {
  return items.reduce((all, item) => all + item.quantity, 0);
}

export function receipt(items: Item[]): string {
  const lines = items.map((item) => \`\${item.name}: \${formatPrice(item.price)}\`);
  return lines.join('\\n');
}
`;

export function write(box: Box, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(box.dir, name)), { recursive: true });
    fs.writeFileSync(path.join(box.dir, name), content);
  }
}

export function unturn(box: Box, ...args: (string | number)[]) {
  const { code, stdout, stderr } = box.unturn(args);
  if (code !== 0) throw new Error(`unturn ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Records what `work` does as one turn, and gives the turn's number. */
export function record(box: Box, label: string, work: () => unknown): number {
  unturn(box, 'begin', label);
  work();
  unturn(box, 'end');
  return JSON.parse(unturn(box, 'list', '--json')).at(-1).turn;
}

export function numbered(count: number, line: (number: number) => string) {
  return Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');
}

/** Turn 1 edits code, with markup in its prompt, a name and a line. Turn 2 makes every change that is more than lines. */
export function recordShop(box: Box) {
  const picture = (name: string) => fs.readFileSync(path.join(ROOT, 'media', name));
  write(box, {
    '.gitignore': '.env\n',
    '.env': 'TOKEN=old\n',
    'src/cart.ts': CART,
    'src/legacy.py': 'def total(items):\n    # Rounds down.\n    return int(sum(items))\n',
    'src/indent.js': 'if (ready) {\nstart();\n}\n',
    'data.bin': Buffer.from([0, 1, 2]),
    'logo.png': picture('icon.png'),
    'notes.txt': 'one\ntwo\n',
    'old-name.txt': numbered(20, (n) => `note ${n}`),
    'run.sh': 'echo hello\n',
  });
  box.repo();

  record(box, `Add a discount to the cart ${MARKUP}`, () => {
    const cart = CART.replace('total(items: Item[])', 'total(items: Item[], discount = 0)')
      .replace('  return sum;', '  // Never below zero, whatever the voucher says.\n  return Math.max(0, sum - discount);')
      .replace('formatPrice(item.price)', 'formatPrice(item.price * item.quantity)');
    write(box, {
      'src/cart.ts': cart,
      'src/voucher.json': '{\n  "code": "SPRING",\n  "amount": 5\n}\n',
      [MARKUP_NAME]: `</span></td>${MARKUP}<script>document.title='hacked'</script>\n`,
    });
    box.sh('rm src/legacy.py');
  });

  record(box, 'Tidy the project', () => {
    write(box, {
      '.env': `TOKEN=${SECRET}\n`,
      'data.bin': Buffer.from([0, 1, 2, 3, 4]),
      'logo.png': Buffer.concat([picture('icon.png'), Buffer.from('edited')]),
      'notes.txt': 'one\r\ntwo\r\n',
      'src/indent.js': 'if (ready) {\n  start();\n}\n',
    });
    box.sh('mv old-name.txt new-name.txt; chmod 755 run.sh; ln -s notes.txt link; mkdir empty');
  });
}

/** Three turns on one function, of which the last two rewrite the same line. */
export function recordCartTurns(box: Box) {
  const logs = "  console.log('adding up', items);\n  console.time('total');\n";
  write(box, {
    'src/cart.ts': CART.replace('  let sum = 0;\n', `  let sum = 0;\n${logs}`),
    'src/legacy.py': 'def total(items):\n    return int(sum(items))\n',
    'src/money.ts': 'export const formatPrice = (cents: number): string => (cents / 100).toFixed(2);\n',
  });
  box.repo();
  const edit = (from: string, to: string) => write(box, { 'src/cart.ts': box.read('src/cart.ts').replace(from, to) });
  record(box, 'Remove the debug output', () => {
    edit(logs, '');
    edit('items.length === 0', 'items.length < 1');
    box.sh('rm src/legacy.py');
  });
  record(box, 'Add a discount to the cart', () => {
    edit('total(items: Item[])', 'total(items: Item[], discount = 0)');
    edit('  return sum;', '  return sum - discount;');
    write(box, { 'src/voucher.json': '{\n  "code": "SPRING",\n  "amount": 5\n}\n' });
  });
  record(box, 'Never go below zero', () => edit('return sum - discount;', 'return Math.max(0, sum - discount);'));
}

// What a command does that no file holds, as far as its words show. The wording is fixed, since arguments can hold secrets.
import { hasFlag, type Invocation } from './command-paths';

/** Each is matched against the program and its operands, with single spaces between them. */
const EFFECTS: [words: RegExp, what: string][] = [
  [/^git push\b(?! \.( |$))/, 'a push to a remote'],
  [
    /^((npm|pnpm|bun|cargo|poetry|uv|vsce|ovsx|deno|flit|hatch|lerna|changeset) (un)?publish|yarn (npm )?publish|twine upload|gem (push|yank)|mvn deploy|dotnet nuget push)\b/,
    'a published or withdrawn package',
  ],
  [/^(docker|podman) (image )?push\b/, 'a pushed image'],
  [/^(docker|podman) volume (rm|remove|prune)\b/, 'a removed container volume'],
  [/^(docker|podman) (rm|rmi|(container|image|system) (rm|prune))\b/, 'a removed container or image'],
  [/^(dropdb|pg_restore|mongorestore|mysqladmin( \S+)* drop|redis-cli( \S+)* flush(all|db))\b/i, 'a change to a database server'],
  [
    /^(prisma (migrate (reset|deploy|dev)|db push)|supabase db (reset|push)|drizzle-kit (push|migrate)|alembic (up|down)grade|(rails|rake) db:(drop|reset|migrate|rollback|schema:load)|(python3? )?(\.\/)?manage\.py (migrate|flush)|php artisan (migrate|db:wipe))\b/,
    "a migration of the project's database, unless that is a file here",
  ],
  [
    /^((terraform|tofu) (apply|destroy)|pulumi (up|destroy)|(cdk|serverless|sls|fly|flyctl|netlify|vercel|firebase|wrangler) (deploy|destroy)|helm (install|upgrade|uninstall)|kubectl( \S+)? (apply|delete))\b/,
    'a change to deployed infrastructure',
  ],
  [/^(aws s3 (rm|rb|mv)|aws \S+ (delete|terminate)-|gsutil rm|(gcloud|az)( \S+)+ delete)\b/, 'a deletion in the cloud'],
  [
    /^gh (pr (create|merge|close)|issue (create|close|delete)|release (create|delete|upload)|repo (create|delete))\b/,
    'a change on GitHub',
  ],
];
const DATABASE_CLIENTS = ['psql', 'mysql', 'mariadb', 'mongosh', 'mongo', 'clickhouse-client', 'sqlcmd'];
const SERVER_WRITES =
  /\b(drop|alter|create) +(table|database|schema|index|view)\b|\btruncate +\w|\bdelete +from\b|\binsert +into\b|\bupdate +\S+ +set\b|\.(drop|dropDatabase|deleteMany|deleteOne)\(/i;

/** A command without any of these has no such effect. */
export const WORDS_OF_EFFECTS =
  /publish|push|upload|yank|deploy|destroy|docker|podman|drop|restore|flush|migrat|db[: ]|grade|apply|delete|terminate|pulumi|helm|aws|gsutil|\bgh\b|sql|maria|mongo|clickhouse/i;

/** `piped` is the text of the command before it in a pipe. */
export function effectOf({ program, args, input }: Invocation, piped: string): string | undefined {
  if (args.some((word) => /^--(dry-?run|help)\b/.test(word)) || (program === 'git' && args.includes('-n'))) return undefined;
  const operands = [program, ...args.filter((word) => !word.startsWith('-'))];
  // A client may run inside a container, as in `docker exec db psql`.
  const hasClient =
    DATABASE_CLIENTS.includes(program) ||
    (/^(docker|podman|kubectl|ssh)/.test(program) && args.some((word) => DATABASE_CLIENTS.includes(word)));
  if (hasClient && SERVER_WRITES.test([...args, input, piped].join(' ').replace(/\s+/g, ' ')))
    return 'a change to a database server';
  const words = operands.slice(0, 12).join(' ');
  if (/^(docker|podman)[ -]compose( \S+)* down\b/.test(words) && hasFlag(args, 'v', '--volumes'))
    return 'a removed container volume';
  return EFFECTS.find(([pattern]) => pattern.test(words))?.[1];
}

import { nameOf, TEMP_PREFIX } from '../base/paths';

// Well-known names. They decide only where git ignores the path, or where there is no git to ask.
const GENERATED_FOLDERS = new Set(
  `node_modules bower_components jspm_packages .pnpm-store .yarn vendor Pods Carthage .bundle
   venv .venv virtualenv site-packages __pycache__ __pypackages__ .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache .hypothesis
   dist build _build .build out target obj DerivedData .gradle .dart_tool .stack-work dist-newstyle zig-out .zig-cache elm-stuff
   .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .turbo .nx .vite .parcel-cache .sass-cache .vscode-test
   .terraform .serverless .direnv .cache .ccache coverage htmlcov .nyc_output logs`.split(/\s+/),
);
const GENERATED_FOLDER = /^(cmake-build-|bazel-)|\.egg-info$/;
const GENERATED_FILE =
  /\.(log|o|obj|ko|a|so|dylib|pyc|pyo|class|tsbuildinfo|sw[op]|pid)$|\.log\.\d+$|^\..+\.cmd$|^(\.DS_Store|Thumbs\.db|\.eslintcache)$/;

const SECRET_FILE =
  /^(\.env([-._ ].+|\d+)?|.+\.env|\.envrc|\.dev\.vars|\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)([-_][^.]+|\d+)?|credentials(\.(json|ya?ml))?|secrets?\.(json|ya?ml|toml)|service[-_]?account.*\.json|.+\.(pem|key|p12|pfx|jks|keystore|tfvars|tfstate))$/i;
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg)\//i;
const SECRET_TEMPLATE = /(\.|^\.env[-_])(example|sample|template|dist)$/i;
// What editors, file managers and people add to the name of a copy: at its end, or before its extension.
const COPY_ENDING = /([-._ ](bak|backup|old|orig|save|saved|copy|prev|tmp|sw[op]|\d+)| \(\d+\)|~|#)$/i;
const COPY_INFIX = /([-._ ](bak|backup|old|orig|copy)( ?\d+)?| \(\d+\))(?=\.\w+$)/i;

const DATABASE = /\.(db|db3|sqlite3?|duckdb|mdb|realm)(-wal|-shm|-journal|\.wal)?$/i;

export function isGeneratedName(name: string, isFolder: boolean): boolean {
  return isFolder ? GENERATED_FOLDERS.has(name) || GENERATED_FOLDER.test(name) : GENERATED_FILE.test(name);
}

export function hasSecretName(path: string): boolean {
  return isSecretFile(nameOf(path)) || SECRET_FOLDER.test(path);
}

function isSecretFile(name: string): boolean {
  if (SECRET_TEMPLATE.test(name)) return false;
  if (SECRET_FILE.test(name)) return true;
  const original = name.replace(/^#/, '').replace(COPY_ENDING, '').replace(COPY_INFIX, '');
  return original !== name && isSecretFile(original);
}

export function isTemplateName(path: string): boolean {
  return SECRET_TEMPLATE.test(nameOf(path));
}

export function isDatabase(path: string): boolean {
  return DATABASE.test(path);
}

/** Names that are no part of any snapshot. */
export function isInvisible(name: string): boolean {
  return name[0] === '.' && ((name.length === 4 && name.toLowerCase() === '.git') || name.startsWith(TEMP_PREFIX));
}

import { nameOf, TEMP_PREFIX } from '../base/paths';

// Well-known names. They decide only where git ignores the path, or where there is no git to ask.
const GENERATED_FOLDERS = new Set(
  `node_modules bower_components jspm_packages .pnpm-store .yarn vendor Pods Carthage .bundle
   venv .venv virtualenv site-packages __pycache__ __pypackages__ .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache .hypothesis
   dist build _build .build out target obj DerivedData .gradle .dart_tool .stack-work dist-newstyle zig-out .zig-cache elm-stuff
   .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .turbo .nx .vite .parcel-cache .sass-cache .vscode-test
   .terraform .serverless .direnv .cache .ccache coverage htmlcov .nyc_output logs`.split(/\s+/),
);
const BUILD_FOLDERS = new Set('dist build _build .build out target obj .output zig-out coverage logs'.split(' '));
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

const DATA_FILE =
  /\.(sql|dump|bak|csv|tsv|jsonl?|ndjson|parquet|arrow|feather|h5|hdf5|np[yz]|pkl|pt|pth|ckpt|safetensors|onnx|psd|blend|mp4|mov|wav)(\.(gz|zst|xz|bz2))?$/i;
const DATA_FOLDER =
  /(^|[/._-])(data|datasets?|db|databases?|pgdata|uploads?|media|storage|backups?|dumps?|checkpoints?|models?|results?|runs|photos|images|videos|recordings|documents)($|[/._-])/i;
const DATABASE = /\.(db|db3|sqlite3?|duckdb|mdb|realm)(-wal|-shm|-journal|\.wal)?$/i;

export function isGeneratedName(name: string, isFolder: boolean): boolean {
  return isFolder ? GENERATED_FOLDERS.has(name) || GENERATED_FOLDER.test(name) : GENERATED_FILE.test(name);
}

/** Of the generated folders, those that may hold something which is not made again as it was. */
export function isBuildFolder(name: string): boolean {
  return BUILD_FOLDERS.has(name) || name.startsWith('cmake-build-');
}

/** Dependencies and caches, which an install or the next run brings back. */
export function isReinstalled(folder: string): boolean {
  return isGeneratedName(folder, true) && !isBuildFolder(folder);
}

/** By its name, it is data that someone would miss. */
export function looksValuable(path: string): boolean {
  return isDatabase(path) || DATA_FILE.test(path) || DATA_FOLDER.test(path);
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

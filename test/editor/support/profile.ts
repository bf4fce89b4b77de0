import fs from 'node:fs';
import path from 'node:path';
import { Box } from '../../support/box';

const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'files.simpleDialog.enable': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'window.autoDetectColorScheme': false,
  // Native dialogs and menus are out of the driver's reach.
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

/** What an editor needs from the real environment; the rest, such as agents' settings and tokens, stays out. */
const INHERITED = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|TMPDIR|TEMP|TMP|SystemRoot|ComSpec|PATHEXT|windir)$/i;

/** An editor's throwaway home, settings and extensions, all inside one box. */
export class Profile {
  userData: string;
  extensions: string;
  env: Record<string, string>;

  constructor(
    readonly box = new Box(),
    name = 'user',
  ) {
    this.userData = path.join(box.base, name);
    this.extensions = path.join(box.base, 'extensions');
    const inherited = Object.entries(process.env).filter(([key]) => INHERITED.test(key));
    this.env = { ...(Object.fromEntries(inherited) as Record<string, string>), SHELL: '/bin/bash', ...box.env };
    if (!fs.existsSync(this.settingsFile)) this.resetSettings();
  }

  get args() {
    return [`--user-data-dir=${this.userData}`, `--extensions-dir=${this.extensions}`];
  }

  get settingsFile() {
    return path.join(this.userData, 'User', 'settings.json');
  }

  /** code-server reads the user's settings only as a window opens, but watches these. Desktop VS Code ignores them. */
  get serverSettingsFile() {
    return path.join(this.userData, 'Machine', 'settings.json');
  }

  resetSettings(settings: object = {}) {
    writeJson(this.settingsFile, { ...QUIET_SETTINGS, ...settings });
    writeJson(this.serverSettingsFile, {});
  }

  changeSettings(settings: object) {
    for (const file of [this.settingsFile, this.serverSettingsFile]) {
      writeJson(file, { ...JSON.parse(fs.readFileSync(file, 'utf8')), ...settings });
    }
  }
}

function writeJson(file: string, value: object) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value, undefined, 2));
}

/** A box that another process made, from its JSON. */
export function adoptBox(json: string): Box {
  return Object.assign(Object.create(Box.prototype), JSON.parse(json));
}

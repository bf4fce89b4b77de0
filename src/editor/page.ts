import * as vscode from 'vscode';
import { pageHtml } from '../review/page-html';

/** Opens a tab that runs one of our bundles. `script` and `style` are paths inside the extension. */
export function openPage(
  extensionUri: vscode.Uri,
  { type, script, style }: { type: string; script: string; style: string },
): vscode.WebviewPanel {
  const asset = (path: string): vscode.Uri => vscode.Uri.joinPath(extensionUri, path);
  const panel = vscode.window.createWebviewPanel(type, 'Unturn', vscode.ViewColumn.Active, {
    enableScripts: true,
    enableForms: false,
    enableFindWidget: true,
    retainContextWhenHidden: true,
    localResourceRoots: [asset('dist'), asset('media')],
  });
  const url = (path: string): string => panel.webview.asWebviewUri(asset(path)).toString();
  panel.iconPath = asset('media/icon.png');
  panel.webview.html = pageHtml({ script: url(script), style: url(style) });
  return panel;
}

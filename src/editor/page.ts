import * as vscode from 'vscode';
import { pageHtml } from '../review/page-html';

/** One of our bundles. `script` and `style` are paths inside the extension. */
export interface Page {
  type: string;
  script: string;
  style: string;
}

export function openPage(extensionUri: vscode.Uri, page: Page): vscode.WebviewPanel {
  const options = { enableFindWidget: true, retainContextWhenHidden: true };
  return loadPage(extensionUri, page, vscode.window.createWebviewPanel(page.type, 'Unturn', vscode.ViewColumn.Active, options));
}

/** Also for a tab that the editor has brought back after a reload. */
export function loadPage(extensionUri: vscode.Uri, { script, style }: Page, panel: vscode.WebviewPanel): vscode.WebviewPanel {
  const asset = (path: string): vscode.Uri => vscode.Uri.joinPath(extensionUri, path);
  panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [asset('dist'), asset('media')] };
  const url = (path: string): string => panel.webview.asWebviewUri(asset(path)).toString();
  panel.iconPath = asset('media/icon.png');
  panel.webview.html = pageHtml({ script: url(script), style: url(style) });
  return panel;
}

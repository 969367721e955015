import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';

/**
 * Loads one of our pages, under a policy that lets it load nothing else. Its script and style are written into the
 * page, because each request from a webview is a round trip through the editor before anything is painted.
 */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri, name: 'decisions' | 'review'): void {
  const built = (type: string): string =>
    readFileSync(vscode.Uri.joinPath(extension, 'dist', 'webview', `${name}.${type}`).fsPath, 'utf8');
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>Pair Watch</title>
    <style nonce="${nonce}">${built('css')}</style>
  </head>
  <body><script nonce="${nonce}">${built('js')}</script></body>
</html>`;
}

import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Loads the panel's script and style. The policy lets the page load nothing else. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extension, 'dist', 'webview');
  const asset = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>Decisions</title>
    <link rel="stylesheet" nonce="${nonce}" href="${asset('decisions.css')}">
  </head>
  <body><script nonce="${nonce}" src="${asset('decisions.js')}"></script></body>
</html>`;
}

// A rendered template beside the editor. It lives in memory, and follows edits to the template and to its inputs.
import { posix } from 'node:path';

import * as vscode from 'vscode';

import { render, type Rendering, type RenderingId, renderings } from './protocol';
import type { Server } from './server';

const SCHEME = 'tfeach-preview';

export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    const refresh = (documents: readonly vscode.TextDocument[]) =>
      documents.filter(({ uri }) => uri.scheme === SCHEME).forEach(({ uri }) => this.changed.fire(uri));
    const refreshVisible = () => refresh(vscode.window.visibleTextEditors.map((editor) => editor.document));
    this.listeners = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      server.onDidChange(refreshVisible),
      vscode.window.onDidChangeVisibleTextEditors(refreshVisible),
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.changed).dispose();
  }

  async provideTextDocumentContent(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const rendering = JSON.parse(Buffer.from(uri.query, 'base64url').toString()) as RenderingId;
    const text = await this.server.ask((client) => client.sendRequest(render, rendering, token));
    if (text === undefined) {
      return '(The tfeach server is not answering.)';
    }
    return text ?? '(This instance does not render the template now. Its call may have an error.)';
  }

  /** Asks which instance to show, if the template at the cursor is rendered for several. */
  async pick(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) {
      return;
    }
    const found = await this.server.ask((client) => {
      const place = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
      return client.sendRequest(renderings, place);
    });
    if (!found?.length) {
      void vscode.window.showInformationMessage(
        'Nothing is rendered here. Put the cursor on a templatefile call, or in a template that a call reads.',
      );
      return;
    }
    const placeHolder = 'The instance to render the template for';
    const picked = found.length === 1 ? found[0] : await vscode.window.showQuickPick(found, { placeHolder });
    if (picked) {
      await this.open(picked);
    }
  }

  async open({ uri, id, label }: Rendering): Promise<void> {
    // Without the template's own ending, the name gives the result its language.
    const name = posix.basename(vscode.Uri.parse(uri).path).replace(/\.(tftpl|tpl|tmpl)$/, '');
    const query = Buffer.from(JSON.stringify({ uri, id })).toString('base64url');
    // A tab shows only what follows the last slash, so a look-alike stands for any in the instance's key.
    const preview = vscode.Uri.from({ scheme: SCHEME, path: `${label.replace(/[/\\]/g, '∕')} · ${name}`, query });
    await vscode.window.showTextDocument(preview, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }
}

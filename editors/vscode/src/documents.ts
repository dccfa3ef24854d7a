// Which documents the server is told about. They are picked by path, so it does not matter which extension has their
// language.
import { randomUUID } from 'node:crypto';

import * as vscode from 'vscode';
import type { DynamicFeature, LanguageClient } from 'vscode-languageclient/node';

import { filesRead } from './protocol';

export const SELECTOR = [
  '**/*.{tf,tofu,tfvars,tftpl}',
  '**/*.{tf,tofu,tfvars}.json',
  '**/*.{tftest,tofutest}.hcl',
  '**/terragrunt.hcl',
  '**/terragrunt.stack.hcl',
  '**/tfeach.toml',
].map((pattern) => ({ scheme: 'file', pattern }));

export function isTerraform(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

/** Adds the templates and data files of any other name, once the server is seen to read them. */
export class ReadFiles {
  private readonly adopted = new Set<string>();

  constructor(private readonly client: LanguageClient) {}

  has(document: vscode.TextDocument): boolean {
    return this.adopted.has(document.uri.toString());
  }

  /** Returns whether there were any to add. */
  async adopt(): Promise<boolean> {
    const others = vscode.workspace.textDocuments.filter(
      (document) => document.uri.scheme === 'file' && !isTerraform(document) && !this.has(document),
    );
    const uris = others.map((document) => document.uri.toString());
    const read = uris.length > 0 ? await this.client.sendRequest(filesRead, { uris }) : [];
    for (const uri of read.map((text) => vscode.Uri.parse(text))) {
      if (!this.adopted.has(uri.toString())) {
        this.adopted.add(uri.toString());
        this.register(uri);
      }
    }
    return read.length > 0;
  }

  private register(uri: vscode.Uri): void {
    const offered = this.client.initializeResult?.capabilities ?? {};
    const features = {
      didOpen: true,
      didChange: { syncKind: typeof offered.textDocumentSync === 'object' && offered.textDocumentSync.change },
      didSave: true,
      didClose: true,
      hover: offered.hoverProvider,
      completion: offered.completionProvider,
      signatureHelp: offered.signatureHelpProvider,
      definition: offered.definitionProvider,
      references: offered.referencesProvider,
      documentHighlight: offered.documentHighlightProvider,
      rename: offered.renameProvider,
      codeAction: offered.codeActionProvider,
    };
    // A pattern that equals a document's path matches it, whatever characters it has.
    const documentSelector = [{ scheme: 'file', pattern: uri.fsPath }];
    const client = this.client as unknown as { getFeature(method: string): DynamicFeature<object> };
    for (const [name, options] of Object.entries(features).filter(([, options]) => options)) {
      const registerOptions = { ...(typeof options === 'object' ? options : {}), documentSelector };
      client.getFeature(`textDocument/${name}`).register({ id: randomUUID(), registerOptions });
    }
  }
}

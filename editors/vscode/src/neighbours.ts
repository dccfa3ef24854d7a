// What is left to other Terraform extensions, and what is done here when there are none.
import * as vscode from 'vscode';

/** Each extension that has a language server of its own, with the setting that turns that off. */
const OTHER_SERVERS = {
  'hashicorp.terraform': 'terraform.languageServer.enable',
  'opentofu.vscode-opentofu': 'opentofu.languageServer.enable',
};

const NATIVE_SYNTAX = ['**/*.{tf,tofu,tfvars}', '**/*.{tftest,tofutest}.hcl', '**/terragrunt.hcl', '**/terragrunt.stack.hcl'].map(
  (pattern) => ({ language: 'plaintext', pattern }),
);

export function hasEverydayFeatures(): boolean {
  const settings = vscode.workspace.getConfiguration();
  const choice = settings.get<unknown>('tfeach.everydayFeatures');
  if (choice !== 'auto') {
    return choice !== 'off' && choice !== false;
  }
  // Only enabled extensions are found. Whether one has started yet would be a race.
  return !Object.entries(OTHER_SERVERS).some(([id, setting]) => vscode.extensions.getExtension(id) && settings.get(setting, true));
}

/** A claim on `.tf` in the manifest would compete with those of other extensions, so only plain text is taken over. */
export function highlightUnclaimed(): vscode.Disposable {
  // A change of language opens the same document again, and a user who picks plain text should get it.
  const seen = new WeakSet<vscode.TextDocument>();
  const take = (document: vscode.TextDocument) => {
    if (!seen.has(document) && vscode.languages.match(NATIVE_SYNTAX, document) > 0) {
      void vscode.languages.setTextDocumentLanguage(document, 'tfeach-terraform');
    }
    seen.add(document);
  };
  vscode.workspace.textDocuments.forEach(take);
  return vscode.workspace.onDidOpenTextDocument(take);
}

// The status bar item that shows and picks the environment. The setting is the only record of the choice.
import * as vscode from 'vscode';

import { coalesce } from './coalesce';
import { type Environments, environments, outsideEnvironment } from './protocol';
import type { Server } from './server';

const ALL = 'All environments';

export function showEnvironment(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('tfeach.environment', vscode.StatusBarAlignment.Left);
  item.name = 'tfeach Environment';
  item.command = 'tfeach.pickEnvironment';
  const update = coalesce(async () => {
    const { names = [], active = null } = (await server.ask((client) => client.sendRequest(environments))) ?? {};
    const isMissing = active !== null && !names.includes(active);
    const open = vscode.window.activeTextEditor?.document.uri.toString();
    const uris = open !== undefined && active !== null ? [open] : [];
    const isOutside = Boolean((await server.ask((client) => client.sendRequest(outsideEnvironment, { uris })))?.length);
    const label = (active?.replaceAll('$(', '\\$(') ?? ALL) + (isOutside && !isMissing ? ' (not in this root)' : '');
    item.text = `$(${isMissing || isOutside ? 'warning' : 'layers'}) ${label}`;
    item.tooltip = 'tfeach: select the environment';
    if (isMissing || isOutside) {
      item.tooltip = `tfeach: ${isMissing ? 'there is' : 'this root has'} no such environment, so all are shown`;
    }
    item[names.length > 0 || isMissing ? 'show' : 'hide']();
  });
  return vscode.Disposable.from(item, server.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update));
}

/** The files of an environment, or its roots if it has several. */
function detail(name: string, all: Environments['environments']): string | undefined {
  const own = all.filter((environment) => environment.name === name);
  const [first] = own;
  if (first === undefined) {
    return undefined;
  }
  if (own.length > 1) {
    return `${first.kind} of ${own.map((environment) => environment.root).join(', ')}`;
  }
  const workspace = first.workspace === null ? '' : ` in the workspace ${first.workspace}`;
  return `${first.kind} of ${first.root}${workspace}${first.files.length > 0 ? ': ' : ''}${first.files.join(', ')}`;
}

export async function pickEnvironment(server: Server): Promise<void> {
  const answer = await server.ask((client) => client.sendRequest(environments));
  const { names = [], active = null, environments: all = [] } = answer ?? {};
  if (names.length === 0 && active === null) {
    void vscode.window.showInformationMessage(
      'tfeach found no environments. Each values file such as envs/prod.tfvars is one, and tfeach.toml can name them.',
    );
    return;
  }
  const items = ['', ...names].map((name) => ({
    name,
    label: name || ALL,
    description: name === (active ?? '') ? 'active' : undefined,
    detail: detail(name, all),
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'The environment that tfeach evaluates' });
  if (picked) {
    await selectEnvironment(picked.name);
  }
}

export async function selectEnvironment(name: string): Promise<void> {
  const section = vscode.workspace.getConfiguration('tfeach');
  const hasFolder = vscode.workspace.workspaceFolders !== undefined;
  // An empty name needs writing only to override the user's own setting.
  const isNeeded = name !== '' || (hasFolder && Boolean(section.inspect('environment')?.globalValue));
  const target = hasFolder ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await section.update('environment', isNeeded ? name : undefined, target);
}

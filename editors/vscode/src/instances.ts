// The Instances view, which follows the module of the active editor.
import * as vscode from 'vscode';

import { coalesce } from './coalesce';
import { type InstanceNode, type Instances, instances } from './protocol';
import type { Server } from './server';

const ICONS: Record<InstanceNode['kind'], string> = {
  resource: 'symbol-field',
  data: 'database',
  module: 'package',
  instance: 'circle-small-filled',
  unexpanded: 'question',
  unused: 'circle-slash',
};

/** The icon and its colour, for an instance that the edits since the last commit change. */
const MARKS: Record<NonNullable<InstanceNode['change']>, [string, string]> = {
  create: ['diff-added', 'charts.green'],
  update: ['diff-modified', 'charts.yellow'],
  replace: ['warning', 'charts.red'],
  destroy: ['diff-removed', 'charts.red'],
  move: ['diff-renamed', 'charts.blue'],
  forget: ['diff-ignored', 'charts.blue'],
  import: ['diff-added', 'charts.blue'],
};

/** A longer list starts folded, so that it does not push its neighbours out of sight. */
const MOST_UNFOLDED = 8;

interface Row {
  node: InstanceNode;
  /** The labels that lead here. By them the view keeps rows folded across updates. */
  id: string;
}

export class InstancesView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView('tfeach.instances', { treeDataProvider: this, showCollapseAll: true });
  private readonly update = coalesce(() => this.load());
  private readonly listeners: vscode.Disposable;
  private uri?: string;
  private wantedTree?: string;
  private shown?: Instances;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      server.onDidChange(this.update),
      vscode.window.onDidChangeActiveTextEditor(this.update),
      this.view.onDidChangeVisibility(this.update),
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.view, this.changed).dispose();
  }

  async pickTree(): Promise<void> {
    const placeHolder = 'The root or environment to show the instances of';
    this.wantedTree = (await vscode.window.showQuickPick(this.shown?.trees ?? [], { placeHolder })) ?? this.wantedTree;
    this.update();
  }

  getChildren(parent?: Row): Row[] {
    const nodes = parent ? parent.node.children : (this.shown?.nodes ?? []);
    return nodes.map((node) => ({ node, id: `${parent?.id ?? ''}\n${node.label}` }));
  }

  getTreeItem({ node, id }: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const isFolded = node.kind === 'unused' || node.children.length > MOST_UNFOLDED;
    const item = new vscode.TreeItem(node.label, node.children.length === 0 ? None : isFolded ? Collapsed : Expanded);
    item.id = id;
    item.iconPath = new vscode.ThemeIcon(ICONS[node.kind]);
    item.description = node.kind === 'unused' ? node.children.map((it) => it.label).join(', ') : (node.remark ?? undefined);
    // A narrow view cuts off the end of a row, so the number of instances goes first.
    const count = /^(\d+) instances?$/.exec(node.remark ?? '')?.[1];
    if (count) {
      [item.label, item.description] = [`${count} × ${node.label}`, undefined];
    }
    if (node.change) {
      const [icon, colour] = MARKS[node.change];
      item.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour));
      item.description = node.change;
    }
    item.tooltip = item.description ? `${node.label}: ${item.description}` : node.label;
    if (node.location && node.kind !== 'unused') {
      const { start, end } = node.location.range;
      const selection = new vscode.Range(start.line, start.character, end.line, end.character);
      item.command = { command: 'vscode.open', title: 'Go to the block', arguments: [vscode.Uri.parse(node.location.uri), { selection }] };
    }
    return item;
  }

  private async load(): Promise<void> {
    // Any other editor, such as a preview, leaves the last module on show.
    const document = vscode.window.activeTextEditor?.document;
    const uri = (this.uri = document && this.server.knows(document) ? document.uri.toString() : this.uri);
    if (uri && this.view.visible) {
      this.show((await this.server.ask((client) => client.sendRequest(instances, { uri, tree: this.wantedTree }))) ?? undefined);
    }
  }

  private show(found: Instances | undefined): void {
    if (JSON.stringify(found) === JSON.stringify(this.shown)) {
      return;
    }
    this.shown = found;
    this.view.description = [found?.module, found?.tree].filter(Boolean).join(' · ');
    this.view.message = found?.totals;
    void vscode.commands.executeCommand('setContext', 'tfeach.hasSeveralTrees', (found?.trees.length ?? 0) > 1);
    this.changed.fire();
  }
}

// The life of the language client.
import * as vscode from 'vscode';
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type Middleware,
  State,
  type StaticFeature,
} from 'vscode-languageclient/node';

import { isTerraform, ReadFiles, SELECTOR } from './documents';
import { hasEverydayFeatures } from './neighbours';
import { explainFailure, findProgram, type Program, versionOf } from './program';
import { analysed } from './protocol';

const FOLLOWS_ANALYSIS: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { tfeachAnalysed: true };
  },
  initialize() {},
  clear() {},
  getState: () => ({ kind: 'static' }),
};

export class Server {
  readonly log = vscode.window.createOutputChannel('tfeach', { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when answers may have changed: after an analysis, and when the server starts or stops. */
  readonly onDidChange = this.changed.event;
  private current?: LanguageClient;
  private readFiles?: ReadFiles;
  /** Starts and stops take turns. */
  private turn = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly middleware: Middleware,
  ) {
    context.subscriptions.push(
      this.log,
      this.changed,
      vscode.workspace.onDidOpenTextDocument(() => this.adoptFiles()),
      vscode.extensions.onDidChange(() => this.offersWrongFeatures && void this.restart()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('tfeach.path') || this.offersWrongFeatures) {
          void this.restart();
        } else if (event.affectsConfiguration('tfeach')) {
          void this.ask((client) => client.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() }));
        }
      }),
    );
  }

  get isRunning(): boolean {
    return this.current?.state === State.Running;
  }

  /** Features are agreed at the start. A second formatter would make VS Code ask which to use, even if it did nothing. */
  private get offersWrongFeatures(): boolean {
    const offered = this.current?.initializeResult?.capabilities;
    return offered !== undefined && Boolean(offered.documentFormattingProvider) !== hasEverydayFeatures();
  }

  knows(document: vscode.TextDocument): boolean {
    return isTerraform(document) || this.readFiles?.has(document) === true;
  }

  /** Returns nothing if the server is not running or the request fails. */
  async ask<T>(request: (client: LanguageClient) => Promise<T>): Promise<T | undefined> {
    try {
      return this.current && this.isRunning ? await request(this.current) : undefined;
    } catch (error) {
      this.log.debug(`A request failed: ${String(error)}`);
      return undefined;
    }
  }

  restart(): Promise<void> {
    return (this.turn = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.turn = this.turn.then(async () => {
      const client = this.current;
      this.current = undefined;
      await client?.dispose().catch((error) => this.log.warn(`The server did not stop cleanly: ${String(error)}`));
    }));
  }

  private async start(): Promise<void> {
    const program = findProgram(this.context);
    try {
      this.log.info(`Starting ${await versionOf(program)} from ${program.command}`);
      this.current = this.createClient(program);
      await this.current.start();
    } catch (error) {
      this.log.error(`Cannot start ${program.command}: ${String(error)}`);
      void explainFailure(program, error);
    }
  }

  private createClient({ command, cwd }: Program): LanguageClient {
    const client = new LanguageClient(
      'tfeach',
      { command, args: ['server'], options: { cwd } },
      { documentSelector: SELECTOR, initializationOptions: settings, outputChannel: this.log, middleware: this.middleware },
    );
    client.registerFeature(FOLLOWS_ANALYSIS);
    client.onNotification(analysed, () => {
      this.changed.fire();
      void this.adoptFiles();
    });
    client.onDidChangeState(({ newState }) => {
      // The client forgets what was registered whenever the server stops, as it does after a crash.
      this.readFiles = new ReadFiles(client);
      void vscode.commands.executeCommand('setContext', 'tfeach.isRunning', newState === State.Running);
      this.changed.fire();
    });
    return client;
  }

  private async adoptFiles(): Promise<void> {
    if (await this.ask(async () => this.readFiles?.adopt())) {
      this.changed.fire();
    }
  }
}

function settings(): object {
  const section = vscode.workspace.getConfiguration('tfeach');
  const [environment, syntaxErrors] = [section.get('environment', ''), section.get('syntaxErrors', true)];
  return { tfeach: { environment, syntaxErrors, everydayFeatures: hasEverydayFeatures() } };
}

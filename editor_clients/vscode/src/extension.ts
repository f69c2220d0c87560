import * as vscode from "vscode";
import { createAutocorrectMiddleware } from "./autocorrect";
import { registerCommands } from "./commands";
import { createCompletionMiddleware } from "./completion";
import { Continuations } from "./continuations";
import { registerHeatMap } from "./heat-map";
import { HOVER_MIDDLEWARE } from "./hover";
import { COMMIT_INPUT_LANGUAGE, containsProse } from "./languages";
import { NeuralModel } from "./neural-model";
import { NotebookDiagnostics } from "./notebook-diagnostics";
import { getErrorMessage } from "./notifications";
import { registerPhraseDecorations } from "./phrase-decorations";
import { QUICK_FIX_MIDDLEWARE, registerQuickFixCommand } from "./quick-fixes";
import { createReferencesMiddleware } from "./revision";
import { Server } from "./server";
import { migrateSettings, SECTION } from "./settings";
import { registerSnippetProvider } from "./snippets";
import { registerStatusBar } from "./status-bar";
import { TabGuard } from "./tab-guard";

// `extra-formats` determines the document selector, which a running client cannot change.
const RESTARTING_SETTINGS = ["server", "extra-formats"];

let activeServer: Server | undefined;

/** Starts `server` with the first document that has prose, and keeps its settings current. */
function manageServer(server: Server): vscode.Disposable {
  const startIfProse = (document: vscode.TextDocument) => {
    if (containsProse(document)) {
      void server.ensureStarted();
    }
  };
  const handleOpen = (document: vscode.TextDocument) => {
    // The commit input is open in every repository, so it starts the server only when it is edited.
    if (document.languageId !== COMMIT_INPUT_LANGUAGE) {
      startIfProse(document);
    }
  };
  vscode.workspace.textDocuments.forEach(handleOpen);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(handleOpen),
    vscode.workspace.onDidChangeTextDocument(({ document }) => startIfProse(document)),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (RESTARTING_SETTINGS.some((key) => event.affectsConfiguration(`${SECTION}.${key}`))) {
        await server.restartIfStarted();
        vscode.workspace.textDocuments.forEach(handleOpen);
      } else if (event.affectsConfiguration(SECTION)) {
        await server.sendSettings();
      }
    }),
  );
}

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionPath);
  const neuralModel = new NeuralModel(server, context.globalState);
  const continuations = new Continuations(server);
  const tabGuard = new TabGuard();
  const notebookDiagnostics = new NotebookDiagnostics();
  activeServer = server;
  server.middleware = {
    ...createCompletionMiddleware(tabGuard, continuations),
    ...createAutocorrectMiddleware(server),
    ...createReferencesMiddleware(server),
    ...notebookDiagnostics.middleware,
    ...HOVER_MIDDLEWARE,
    ...QUICK_FIX_MIDDLEWARE,
  };
  context.subscriptions.push(
    server.log,
    registerStatusBar(server, neuralModel),
    registerHeatMap(server),
    registerPhraseDecorations(),
    registerSnippetProvider(),
    registerQuickFixCommand(),
    registerCommands(server, neuralModel, continuations),
    vscode.workspace.onDidChangeTextDocument((event) => tabGuard.handleChange(event)),
    vscode.window.tabGroups.onDidChangeTabs((event) => notebookDiagnostics.handleTabChange(event)),
    // The model can be installed, or fail, at any time, and the server sends no notification for that.
    server.documentChecked.event(() => neuralModel.refreshStatus()),
    manageServer(server),
  );
  migrateSettings(context.globalState).catch((error) => server.log.warn(getErrorMessage(error)));
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}

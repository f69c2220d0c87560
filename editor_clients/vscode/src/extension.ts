import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { registerHeatMap } from "./heat-map";
import { COMMIT_INPUT_LANGUAGE, containsProse } from "./languages";
import { MIDDLEWARE } from "./middleware";
import { getErrorMessage } from "./notifications";
import { registerPhraseDecorations } from "./phrase-decorations";
import { Server } from "./server";
import { migrateSettings, SECTION } from "./settings";
import { registerSnippetProvider } from "./snippets";
import { registerStatusBar } from "./status-bar";
import { trackTyping } from "./tab-key";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionPath, MIDDLEWARE);
  activeServer = server;
  // The extension is always activated, but only a document with prose starts the server.
  const startServerIfProse = (document: vscode.TextDocument) =>
    containsProse(document) && document.languageId !== COMMIT_INPUT_LANGUAGE && server.ensureStarted();
  context.subscriptions.push(
    server.log,
    registerStatusBar(server),
    registerHeatMap(server),
    registerPhraseDecorations(),
    registerSnippetProvider(),
    registerCommands(server),
    trackTyping(),
    vscode.workspace.onDidOpenTextDocument(startServerIfProse),
    // The commit input is open in every repository, so it starts the server only when it is edited.
    vscode.workspace.onDidChangeTextDocument(({ document }) => containsProse(document) && server.ensureStarted()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      // `extra-formats` determines the document selector, which a running client cannot change.
      if (["server", "extra-formats"].some((key) => event.affectsConfiguration(`${SECTION}.${key}`))) {
        await server.restartIfStarted();
        vscode.workspace.textDocuments.forEach(startServerIfProse);
      } else if (event.affectsConfiguration(SECTION)) {
        await server.sendSettings();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startServerIfProse);
  migrateSettings(context.globalState).catch((error) => server.log.warn(getErrorMessage(error)));
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}

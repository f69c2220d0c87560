/** The command handlers. Their titles are `contributes.commands` in package.json. */
import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import { contributes } from "../package.json";
import type { Continuations } from "./continuations";
import { showHoverAtCursor } from "./hover";
import { getActiveProseEditor, requireProseEditor } from "./languages";
import type { NeuralModel } from "./neural-model";
import { getErrorMessage, showInformation, showWarning } from "./notifications";
import { PERPLEXITY_REQUEST, REPETITION_REQUEST, UNLIKELY_PHRASES_REQUEST, WORD_LIST_REQUEST } from "./protocol";
import { searchWriting, showRevisionList } from "./revision";
import type { Server } from "./server";
import { getSetting, openServerSetting, toggleSetting } from "./settings";
import { triggerSuggestWithSnippets } from "./snippets";
import { demonstrateHeatMap } from "./walkthrough";

async function showPerplexity(server: Server): Promise<void> {
  const { document, selection } = requireProseEditor();
  const client = await server.getClient();
  const { explanation } = await client.sendRequest(PERPLEXITY_REQUEST, {
    textDocument: { uri: document.uri.toString() },
    range: selection.isEmpty ? undefined : client.code2ProtocolConverter.asRange(selection),
  });
  showInformation(selection.isEmpty ? explanation : `Selection: ${explanation}`);
}

async function executeServerCommand(server: Server, command: string, ...args: unknown[]) {
  const client = await server.getClient();
  return client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
}

async function blockWordAtCursor(server: Server): Promise<void> {
  const { document, selection } = requireProseEditor();
  const { line, character } = selection.start;
  const target = { uri: document.uri.toString(), position: { line, character } };
  const { word } = await executeServerCommand(server, "ngram-ls.neverSuggest", target);
  showInformation(`“${word}” will not be suggested again.`);
}

async function openWordList(server: Server, personal: boolean): Promise<void> {
  const document = getActiveProseEditor()?.document;
  const textDocument = document && { uri: document.uri.toString() };
  const client = await server.getClient();
  const { uri } = await client.sendRequest(WORD_LIST_REQUEST, { textDocument, personal });
  await vscode.window.showTextDocument(vscode.Uri.parse(uri));
}

function describeToggleState(key: string): string {
  return getSetting(key) ? "on" : "off";
}

async function showCommandMenu(neuralModel: NeuralModel): Promise<void> {
  const isAvailable: Record<string, boolean> = {
    "ngram-ls.installNeuralModel": neuralModel.isInstallable,
    "ngram-ls.removeNeuralModel": neuralModel.isInstalled,
  };
  const descriptions: Record<string, string | undefined> = {
    "ngram-ls.toggleHeatMap": describeToggleState("heat-map"),
    "ngram-ls.toggleSuggestions": describeToggleState("suggest"),
    "ngram-ls.toggleChecking": describeToggleState("check"),
    "ngram-ls.installNeuralModel": neuralModel.downloadSize,
  };
  const items = contributes.commands
    .filter(({ command }) => isAvailable[command] ?? true)
    .map(({ title, command }) => ({ label: title, description: descriptions[command], command }));
  const selectedItem = await vscode.window.showQuickPick(items, { title: "ngram-ls" });
  if (selectedItem) {
    await vscode.commands.executeCommand(selectedItem.command);
  }
}

export function registerCommands(
  server: Server,
  neuralModel: NeuralModel,
  continuations: Continuations,
): vscode.Disposable {
  const handlers: Record<string, (argument?: { isGhostTextVisible?: boolean }) => unknown> = {
    continueSentence: (argument) => continuations.showNext(argument?.isGhostTextVisible ?? false),
    suggestWithSnippets: triggerSuggestWithSnippets,
    search: () => searchWriting(server),
    showRepetition: () => showRevisionList(server, REPETITION_REQUEST, "Repetition"),
    showUnlikelyPhrases: () => showRevisionList(server, UNLIKELY_PHRASES_REQUEST, "Unlikely Phrases"),
    showPerplexity: () => showPerplexity(server),
    explainWord: showHoverAtCursor,
    toggleHeatMap: () => toggleSetting("heat-map"),
    toggleSuggestions: () => toggleSetting("suggest"),
    toggleChecking: () => toggleSetting("check"),
    neverSuggestWord: () => blockWordAtCursor(server),
    openWordList: () => openWordList(server, false),
    openPersonalWordList: () => openWordList(server, true),
    relearnWorkspace: () => executeServerCommand(server, "ngram-ls.relearn"),
    installNeuralModel: () => neuralModel.install(),
    removeNeuralModel: () => neuralModel.remove(),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
    // The remaining commands are not in the palette.
    showMenu: () => showCommandMenu(neuralModel),
    dismissContinuation: () => continuations.dismiss(),
    showFailure: () => server.showFailure(),
    openServerSetting,
    recordAcceptance: () => neuralModel.recordAcceptance(),
    demonstrateHeatMap,
  };
  const registrations = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`ngram-ls.${name}`, async (argument) => {
      try {
        await handler(argument);
      } catch (error) {
        const message = getErrorMessage(error);
        if (message === server.failureMessage) {
          server.showFailure();
        } else {
          showWarning(message);
        }
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

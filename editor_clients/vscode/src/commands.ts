/** The command handlers. Their titles are `contributes.commands` in package.json. */
import { homedir } from "node:os";
import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import { contributes } from "../package.json";
import { getActiveProseEditor } from "./languages";
import { showHoverAtCursor } from "./middleware";
import { getErrorMessage, showInformation, showWarning } from "./notifications";
import { PERPLEXITY_REQUEST, WORD_LIST_REQUEST } from "./protocol";
import type { Server } from "./server";
import { findServerPath } from "./server-path";
import { toggleSetting } from "./settings";
import { triggerSuggestWithSnippets } from "./snippets";

const STATUS_MESSAGE_TIMEOUT_MS = 4000;

function requireProseEditor(): vscode.TextEditor {
  const editor = getActiveProseEditor();
  if (!editor) {
    throw new Error("This command needs an open prose document, such as a Markdown or text file.");
  }
  return editor;
}

async function showPerplexity(server: Server): Promise<void> {
  const { document, selection } = requireProseEditor();
  const client = await server.getClient();
  const { explanation } = await client.sendRequest(PERPLEXITY_REQUEST, {
    textDocument: { uri: document.uri.toString() },
    range: selection.isEmpty ? undefined : client.code2ProtocolConverter.asRange(selection),
  });
  showInformation((selection.isEmpty ? "" : "Selection: ") + explanation);
}

async function executeServerCommand(server: Server, command: string, ...args: unknown[]) {
  return (await server.getClient()).sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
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
  const { uri } = await (await server.getClient()).sendRequest(WORD_LIST_REQUEST, { textDocument, personal });
  await vscode.window.showTextDocument(vscode.Uri.parse(uri));
}

async function toggleServerSetting(key: string, featureName: string): Promise<void> {
  const state = (await toggleSetting(key)) ? "on, unless disabled in ngram-ls.toml" : "off";
  vscode.window.setStatusBarMessage(`${featureName}: ${state}`, STATUS_MESSAGE_TIMEOUT_MS);
}

/** Runs `ngram-ls` with `args` as a task: it needs no shell quoting, and its terminal stays open after an error. */
async function runInTerminal(server: Server, ...args: string[]): Promise<void> {
  const execution = new vscode.ProcessExecution(findServerPath(server.extensionDirectory), args, { cwd: homedir() });
  await vscode.tasks.executeTask(
    new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, args.join(" "), "ngram-ls", execution),
  );
}

async function showCommandMenu(): Promise<void> {
  const items = contributes.commands.map(({ title, command }) => ({ label: title, command }));
  const selectedItem = await vscode.window.showQuickPick(items, { title: "ngram-ls" });
  if (selectedItem) {
    await vscode.commands.executeCommand(selectedItem.command);
  }
}

export function registerCommands(server: Server): vscode.Disposable {
  const handlers: Record<string, () => unknown> = {
    showPerplexity: () => showPerplexity(server),
    explainWord: showHoverAtCursor,
    suggestWithSnippets: triggerSuggestWithSnippets,
    toggleHeatMap: () => toggleSetting("heat-map"),
    toggleSuggestions: () => toggleServerSetting("suggest", "Suggestions"),
    toggleChecking: () => toggleServerSetting("check", "Checking"),
    neverSuggestWord: () => blockWordAtCursor(server),
    openWordList: () => openWordList(server, false),
    openPersonalWordList: () => openWordList(server, true),
    relearnWorkspace: () => executeServerCommand(server, "ngram-ls.relearn"),
    installNeuralModel: () => runInTerminal(server, "install", "neural"),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
    showMenu: showCommandMenu,
  };
  const registrations = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`ngram-ls.${name}`, async () => {
      try {
        await handler();
      } catch (error) {
        const message = getErrorMessage(error);
        void (message === server.failureMessage ? server.showFailure() : showWarning(message));
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

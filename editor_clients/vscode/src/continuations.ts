/** Requested ghost text that runs to the end of the clause or sentence, with alternatives. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { getCursorKey, getPositionKey } from "./cursor";
import { getErrorMessage, showStatusMessage } from "./notifications";
import { CONTINUATION_REQUEST, type ContinuationList } from "./protocol";
import type { Server } from "./server";

/** Makes VS Code send an invoked request. It would otherwise keep, or reuse, the ghost text that it is showing. */
async function retriggerGhostText(): Promise<void> {
  await vscode.commands.executeCommand("hideSuggestWidget");
  await vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
  await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
}

export class Continuations {
  private lastResponse: { positionKey: string; list: ContinuationList } | undefined;

  constructor(private readonly server: Server) {}

  /** Shows a continuation at the cursor, or the next alternative if one is visible. */
  async showNext(isGhostTextVisible: boolean): Promise<void> {
    if (isGhostTextVisible && this.lastResponse?.positionKey === getCursorKey()) {
      await vscode.commands.executeCommand("editor.action.inlineSuggest.showNext");
    } else {
      this.lastResponse = undefined;
      await retriggerGhostText();
    }
  }

  async getItems(
    document: vscode.TextDocument,
    position: vscode.Position,
    token: vscode.CancellationToken,
  ): Promise<vscode.InlineCompletionItem[]> {
    const client = await this.server.getClient();
    const positionKey = getPositionKey(document, position);
    const params = {
      ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
      context: { triggerKind: lsp.InlineCompletionTriggerKind.Invoked },
    };
    if (this.lastResponse?.positionKey !== positionKey) {
      const list = await client.sendRequest(CONTINUATION_REQUEST, params, token);
      this.lastResponse = { positionKey, list };
      if (list.isIncomplete) {
        this.showCompleteList(client, params, positionKey).catch((error) =>
          this.server.log.debug(getErrorMessage(error)),
        );
      }
    }
    const { items, isIncomplete } = this.lastResponse.list;
    if (items.length === 0 && !isIncomplete) {
      showStatusMessage("ngram-ls has no continuation here");
    }
    return items.map(
      ({ insertText }) => new vscode.InlineCompletionItem(insertText, new vscode.Range(position, position)),
    );
  }

  /** Replaces a response that had only the first words. The server answers a repeated request with the whole text. */
  private async showCompleteList(
    client: lsp.LanguageClient,
    params: lsp.InlineCompletionParams,
    positionKey: string,
  ): Promise<void> {
    const list = await client.sendRequest(CONTINUATION_REQUEST, params);
    if (getCursorKey() === positionKey) {
      this.lastResponse = { positionKey, list };
      await retriggerGhostText();
    }
  }
}

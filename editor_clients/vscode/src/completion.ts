/** Adapts the server's completion lists and ghost text to VS Code. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { Continuations } from "./continuations";
import { getLinePrefix } from "./cursor";
import { HTML_LANGUAGE, isProse } from "./languages";
import { RECORD_ACCEPTANCE_COMMAND } from "./neural-model";
import { suggestRequest } from "./snippets";
import { isBeforeFirstWord, type TabGuard } from "./tab-guard";

// These complete macros, wiki links and tags themselves, so the server must not list them again.
const MARKUP_EXTENSIONS_BY_LANGUAGE: Record<string, string[]> = {
  latex: ["James-Yu.latex-workshop", "efoerster.texlab"],
  markdown: ["foam.foam-vscode", "arr.marksman", "svsool.markdown-memo", "dendron.dendron"],
};

function getItems<Item>(result: Item[] | { items: Item[] } | null | undefined): Item[] {
  return Array.isArray(result) ? result : (result?.items ?? []);
}

function hasMarkupExtension({ languageId }: vscode.TextDocument): boolean {
  return MARKUP_EXTENSIONS_BY_LANGUAGE[languageId]?.some((id) => vscode.extensions.getExtension(id)) ?? false;
}

function allowsGhostText(document: vscode.TextDocument, position: vscode.Position): boolean {
  // Ghost text takes Tab from Emmet, whose abbreviation never ends in a space.
  const mayFollowAbbreviation =
    document.languageId === HTML_LANGUAGE && !getLinePrefix(document, position).endsWith(" ");
  return !mayFollowAbbreviation && !isBeforeFirstWord(document, position);
}

export function createCompletionMiddleware(tabGuard: TabGuard, continuations: Continuations): lsp.Middleware {
  return {
    sendRequest(type, params, token, next) {
      const editor = vscode.window.activeTextEditor;
      if (type === lsp.CompletionRequest.type && editor) {
        Object.assign((params as lsp.CompletionParams).context ?? {}, {
          // In code, Enter accepts the selected item, so the server must not offer to replace a complete word.
          enterAccepts: !isProse(editor.document),
          hasMarkupServer: hasMarkupExtension(editor.document),
        });
      }
      return next(type, params, token);
    },

    async provideCompletionItem(document, position, context, token, next) {
      const isRequested = suggestRequest.matchesPosition(document, position);
      const isRefresh = context.triggerKind === vscode.CompletionTriggerKind.TriggerForIncompleteCompletions;
      // In HTML, any word can be an Emmet abbreviation, and Enter and Tab accept the first item of an automatic list.
      if (document.languageId === HTML_LANGUAGE && !isRefresh && !isRequested) {
        return null;
      }
      const result = await next(document, position, context, token);
      const items = getItems(result);
      for (const item of items) {
        // `detail` repeats the probability in the label, and adds a button to the selected row that truncates it.
        item.detail = undefined;
        item.command = RECORD_ACCEPTANCE_COMMAND;
      }
      const [bestItem] = items;
      if (isRequested) {
        tabGuard.reset();
      } else if (bestItem?.range instanceof vscode.Range) {
        tabGuard.handleSuggestion(document, bestItem.range.start, String(bestItem.insertText));
      }
      return result;
    },

    async provideInlineCompletionItems(document, position, context, token, next) {
      let items: vscode.InlineCompletionItem[] = [];
      if (context.triggerKind === vscode.InlineCompletionTriggerKind.Invoke && !context.selectedCompletionInfo) {
        tabGuard.reset();
        items = await continuations.requestItems(document, position, token);
      } else {
        if (!context.selectedCompletionInfo) {
          items = continuations.getPartlyAcceptedItems(document, position);
        }
        if (items.length === 0 && allowsGhostText(document, position)) {
          const automaticContext = { ...context, triggerKind: vscode.InlineCompletionTriggerKind.Automatic };
          items = getItems(await next(document, position, automaticContext, token));
        }
        if (items[0]) {
          tabGuard.handleSuggestion(document, items[0].range?.start ?? position, String(items[0].insertText));
        }
      }
      for (const item of items) {
        item.command = RECORD_ACCEPTANCE_COMMAND;
      }
      return items;
    },
  };
}

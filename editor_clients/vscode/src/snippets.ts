/**
 * Lists snippets on request.
 *
 * VS Code matches snippets fuzzily and across spaces ("it " matches "inline math"), so in a list that opens
 * automatically Tab would accept them. package.json therefore sets `editor.snippetSuggestions` to "none", which also
 * hides them from Ctrl+Space. This provider adds them back there, and after a backslash.
 */
import * as vscode from "vscode";
import { ExplicitRequest, getLinePrefix } from "./cursor";
import { getActiveProseEditor, PROSE_SELECTOR } from "./languages";

// The server suggests no word inside the name of a TeX command or environment.
const TEX_COMMAND_PATTERN = /\\(begin\{)?[a-zA-Z]*$/;

export const suggestRequest = new ExplicitRequest();
let requestedSnippets: vscode.CompletionItem[] = [];
const pendingPositions = new Set<string>();

/** Returns a copy of `snippet` that passes VS Code's filter by kind, sorts last, and stops matching at a space. */
function convertSnippet(snippet: vscode.CompletionItem): vscode.CompletionItem {
  const label = typeof snippet.label === "string" ? snippet.label : snippet.label.label;
  return {
    ...snippet,
    kind: vscode.CompletionItemKind.Keyword,
    sortText: `~${snippet.sortText ?? label}`,
    // The suffix prevents an exact match, which VS Code would rank above the words.
    filterText: `${(snippet.filterText ?? label).replace(/\s/g, "_")}~`,
    preselect: false,
  };
}

/** Returns the snippets that match at `position` and that VS Code hides. */
async function findHiddenSnippets(
  document: vscode.TextDocument,
  position: vscode.Position,
  triggerCharacter?: string,
): Promise<vscode.CompletionItem[]> {
  const positionKey = `${position.line} ${position.character}`;
  const areHidden = vscode.workspace.getConfiguration("editor", document).get("snippetSuggestions") === "none";
  // The query reaches every provider, and so calls this function again with the same position.
  if (!areHidden || pendingPositions.has(positionKey)) {
    return [];
  }
  pendingPositions.add(positionKey);
  try {
    const { items } = await vscode.commands.executeCommand<vscode.CompletionList>(
      "vscode.executeCompletionItemProvider",
      document.uri,
      position,
      triggerCharacter,
    );
    return items.filter((item) => item.kind === vscode.CompletionItemKind.Snippet).map(convertSnippet);
  } finally {
    pendingPositions.delete(positionKey);
  }
}

/** Opens the suggestion list at the cursor, with snippets after the words. */
export async function triggerSuggestWithSnippets(): Promise<void> {
  const editor = getActiveProseEditor();
  if (editor) {
    const { document, selection } = editor;
    const { version } = document;
    requestedSnippets = await findHiddenSnippets(document, selection.active);
    if (document.version !== version) {
      return;
    }
    suggestRequest.recordCursor();
  }
  // triggerSuggest is disabled while the list is open.
  await vscode.commands.executeCommand("hideSuggestWidget");
  await vscode.commands.executeCommand("editor.action.triggerSuggest");
}

export function registerSnippetProvider(): vscode.Disposable {
  const provider: vscode.CompletionItemProvider = {
    provideCompletionItems(document, position, _token, { triggerCharacter }) {
      if (TEX_COMMAND_PATTERN.test(getLinePrefix(document, position))) {
        return findHiddenSnippets(document, position, triggerCharacter);
      }
      return suggestRequest.matchesPosition(document, position) ? requestedSnippets : [];
    },
  };
  return vscode.languages.registerCompletionItemProvider(PROSE_SELECTOR, provider, "\\", "{");
}

/** The revision tools: search, repetition and unlikely phrases. */
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { getActiveProseEditor, isProse, requireProseEditor } from "./languages";
import { escapeIcons, getErrorMessage, showInformation, showStatusMessage, showWarning } from "./notifications";
import { type Match, type RevisionRequest, SEARCH_REQUEST, type SearchResult } from "./protocol";
import type { Server } from "./server";

const WILDCARD_PATTERN = /(^|\s)_(\W|$)/;

interface ActionItem extends vscode.QuickPickItem {
  runAction?: () => Promise<void>;
}

function formatCount(count: number, singular: string, plural: string): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? singular : plural}`;
}

function toLocation({ uri, range: { start, end } }: Match): vscode.Location {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  return new vscode.Location(vscode.Uri.parse(uri), range);
}

function getContext({ before, text, after }: Match): string {
  return escapeIcons(before + text + after);
}

/** Returns `items` under a separator with `title`, or nothing if there are none. */
function createSection(title: string, items: ActionItem[]): ActionItem[] {
  return items.length > 0 ? [{ label: title, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
}

async function pickAndRun(title: string, items: ActionItem[]): Promise<void> {
  const item = await vscode.window.showQuickPick(items, { title, placeHolder: "Filter", matchOnDetail: true });
  await item?.runAction?.();
}

/** Selects the first of `matches`. If there are several, the peek view lists them, and F4 moves to the next. */
async function showMatches(matches: Match[]): Promise<void> {
  const locations = matches.map(toLocation);
  const [first] = locations;
  if (!first) {
    return;
  }
  await vscode.window.showTextDocument(first.uri, { selection: first.range });
  if (locations.length > 1) {
    await vscode.commands.executeCommand(
      "editor.action.peekLocations",
      first.uri,
      first.range.start,
      locations,
      "peek",
    );
  }
}

async function requestSearch(server: Server, query: string, document?: vscode.TextDocument): Promise<SearchResult> {
  const textDocument = document && { uri: document.uri.toString() };
  return (await server.getClient()).sendRequest(SEARCH_REQUEST, { textDocument, query });
}

function describeMatchCount({ matches, matchCount }: SearchResult): string {
  const total = formatCount(matchCount, "use", "uses");
  return matches.length < matchCount ? `the first ${matches.length.toLocaleString("en-US")} of ${total}` : total;
}

async function showSearchResult(server: Server, query: string, document?: vscode.TextDocument): Promise<void> {
  const result = await requestSearch(server, query, document);
  const phrases = WILDCARD_PATTERN.test(query) ? result.phrases : [];
  const phraseItems = phrases.map(({ text, count }) => ({
    label: escapeIcons(text),
    description: formatCount(count, "use", "uses"),
    runAction: () => showSearchResult(server, text, document),
  }));
  const matchItems = result.matches.map((match) => ({
    label: getContext(match),
    detail: escapeIcons(
      `${vscode.workspace.asRelativePath(vscode.Uri.parse(match.uri))}:${match.range.start.line + 1}`,
    ),
    runAction: () => showMatches([match]),
  }));
  const predictionItems = result.predictions.map(({ text, probability }) => ({
    label: escapeIcons(text),
    description: probability.toLocaleString("en-US", { style: "percent", maximumSignificantDigits: 2 }),
  }));
  const items = [
    ...createSection("Phrases", phraseItems),
    ...createSection("Uses", matchItems),
    ...createSection("Likely in English, not in your writing", predictionItems),
  ];
  if (items.length > 0) {
    await pickAndRun(`“${query}”: ${describeMatchCount(result)}`, items);
  } else {
    showInformation(`“${query}” is not in your writing.`);
  }
}

/** Searches for the selected text, or asks for a query if there is none. */
export async function searchWriting(server: Server): Promise<void> {
  const editor = getActiveProseEditor();
  let query = editor?.document.getText(editor.selection);
  query ||= await vscode.window.showInputBox({
    title: "Search Your Writing",
    prompt: "A word or phrase, in which _ stands for any one word.",
    placeHolder: "depends _ the",
  });
  if (query) {
    await showSearchResult(server, query, editor?.document);
  }
}

/** Lists the result of `request` for the active document, under `title`. */
export async function showRevisionList(server: Server, request: RevisionRequest, title: string): Promise<void> {
  const textDocument = { uri: requireProseEditor().document.uri.toString() };
  const client = await server.getClient();
  const { sections } = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () =>
    client.sendRequest(request, { textDocument }),
  );
  const items = sections.flatMap((section) => {
    const entryItems = section.entries.map(({ text, detail, locations }) => ({
      label: escapeIcons(text),
      description: escapeIcons(detail),
      detail: locations[0] && getContext(locations[0]),
      runAction: () => showMatches(locations),
    }));
    return createSection(section.title, entryItems);
  });
  if (items.length > 0) {
    await pickAndRun(title, items);
  } else {
    showInformation(`${title}: nothing stands out in this document.`);
  }
}

/** Makes Go to References search for exactly the selected text. An LSP request has only a position. */
export function createReferencesMiddleware(server: Server): lsp.Middleware {
  return {
    async provideReferences(document, position, context, token, next) {
      const editor = vscode.window.activeTextEditor;
      const selection = editor?.document === document && isProse(document) ? editor.selection : undefined;
      if (!selection || selection.isEmpty || !selection.contains(position)) {
        return next(document, position, context, token);
      }
      try {
        const result = await requestSearch(server, document.getText(selection), document);
        if (result.matches.length < result.matchCount) {
          showStatusMessage(`Showing ${describeMatchCount(result)}`);
        }
        return result.matches.map(toLocation);
      } catch (error) {
        showWarning(getErrorMessage(error));
        return null;
      }
    },
  };
}

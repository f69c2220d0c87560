/** Shows each word's surprisal as a background color, in and near the visible lines. */
import * as vscode from "vscode";
import { containsProse, getActiveProseEditor } from "./languages";
import { getErrorMessage } from "./notifications";
import { SURPRISAL_REQUEST } from "./protocol";
import type { Server } from "./server";
import { getSetting, SECTION } from "./settings";

// The maximum probability at levels 1 to 4, which start at 11, 14, 17 and 20 bits.
const LEVEL_LABELS = ["1 in 2,000", "1 in 16,000", "1 in 130,000", "1 in a million"];
// Lines requested beyond the visible ones, so that a short scroll shows no unshaded text.
const MARGIN_LINE_COUNT = 50;
// Scrolling fires an event for each frame.
const DEBOUNCE_DELAY_MS = 60;

export function isHeatMapEnabled(): boolean {
  return getSetting("heat-map") === true;
}

export function createLegend(): vscode.MarkdownString {
  const swatches = LEVEL_LABELS.map(
    (label, index) =>
      `<span style="background-color:var(--vscode-ngramLs-heat${index + 1});">&nbsp;${label}&nbsp;</span>`,
  );
  const legend = new vscode.MarkdownString(
    `**Heat map:** the stronger the shade, the less expected the word.\n\nA chance below ${swatches.join(" ")}`,
  );
  legend.supportHtml = true;
  return legend;
}

async function decorateEditor(
  server: Server,
  editor: vscode.TextEditor,
  decorationTypes: vscode.TextEditorDecorationType[],
) {
  const { document, visibleRanges } = editor;
  const client = server.runningClient;
  const firstRange = visibleRanges[0];
  const lastRange = visibleRanges.at(-1);
  if (!client || !firstRange || !lastRange || !containsProse(document)) {
    return;
  }
  const startLine = Math.max(0, firstRange.start.line - MARGIN_LINE_COUNT);
  const range = document.validateRange(new vscode.Range(startLine, 0, lastRange.end.line + MARGIN_LINE_COUNT, 0));
  const { version, spans } = await client.sendRequest(SURPRISAL_REQUEST, {
    textDocument: { uri: document.uri.toString() },
    range: client.code2ProtocolConverter.asRange(range),
  });
  if (version === document.version) {
    decorationTypes.forEach((decorationType, index) => {
      const levelSpans = spans.filter((span) => span.level === index + 1);
      editor.setDecorations(
        decorationType,
        levelSpans.map((span) => client.protocol2CodeConverter.asRange(span.range)),
      );
    });
  }
}

function createLegendItem(): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem("heatMap", vscode.StatusBarAlignment.Right, 102);
  item.name = "ngram-ls heat map";
  item.text = "$(flame) Heat map";
  item.tooltip = createLegend().appendMarkdown("\n\nPoint at a word for its figures. Click to turn the heat map off.");
  item.command = "ngram-ls.toggleHeatMap";
  return item;
}

/** Shows the heat map and its legend until the result is disposed. */
function showHeatMap(server: Server): vscode.Disposable {
  const legendItem = createLegendItem();
  const decorationTypes = LEVEL_LABELS.map((_, index) =>
    vscode.window.createTextEditorDecorationType({
      backgroundColor: new vscode.ThemeColor(`ngramLs.heat${index + 1}`),
      borderRadius: "2px",
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  );
  const updateEditors = () => {
    if (getActiveProseEditor()) {
      legendItem.show();
    } else {
      legendItem.hide();
    }
    for (const editor of vscode.window.visibleTextEditors) {
      decorateEditor(server, editor, decorationTypes).catch((error) => server.log.warn(getErrorMessage(error)));
    }
  };
  let debounceTimer: NodeJS.Timeout | undefined;
  const scheduleUpdate = () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(updateEditors, DEBOUNCE_DELAY_MS);
  };
  updateEditors();
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(debounceTimer) },
    server.documentChecked.event(scheduleUpdate),
    vscode.window.onDidChangeActiveTextEditor(scheduleUpdate),
    vscode.window.onDidChangeVisibleTextEditors(scheduleUpdate),
    vscode.window.onDidChangeTextEditorVisibleRanges(scheduleUpdate),
    legendItem,
    ...decorationTypes,
  );
}

/** Shows the heat map whenever the setting `ngram-ls.heat-map` is true. */
export function registerHeatMap(server: Server): vscode.Disposable {
  let heatMap: vscode.Disposable | undefined;
  const applySetting = () => {
    heatMap?.dispose();
    heatMap = isHeatMapEnabled() ? showHeatMap(server) : undefined;
  };
  applySetting();
  return vscode.Disposable.from(
    { dispose: () => heatMap?.dispose() },
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`${SECTION}.heat-map`)) {
        applySetting();
      }
    }),
  );
}

/** Supports the walkthrough in package.json. */
import * as vscode from "vscode";
import { isHeatMapEnabled } from "./heat-map";
import { isProse } from "./languages";
import { toggleSetting } from "./settings";

const SAMPLE_TEXT = `The heat map shades the words that were hard to predict.

At the end of the day, we went back to the house and had a cup of gravel.

Point at a word to see how probable it was, or type your own text here.
`;

/** Turns the heat map on, and opens a sample beside the walkthrough if no prose is visible. */
export async function demonstrateHeatMap(): Promise<void> {
  if (!isHeatMapEnabled()) {
    await toggleSetting("heat-map");
  }
  if (!vscode.window.visibleTextEditors.some((editor) => isProse(editor.document))) {
    const document = await vscode.workspace.openTextDocument({ language: "markdown", content: SAMPLE_TEXT });
    await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
  }
}

/** Shows the server's hover on request, or while the heat map is on. */
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { ExplicitRequest } from "./cursor";
import { createLegend, isHeatMapEnabled } from "./heat-map";

const hoverRequest = new ExplicitRequest();

export async function showHoverAtCursor(): Promise<void> {
  hoverRequest.recordCursor();
  await vscode.commands.executeCommand("editor.action.showHover");
}

export const HOVER_MIDDLEWARE: lsp.Middleware = {
  async provideHover(document, position, token, next) {
    // The server has a hover for every word, which would obstruct reading if it were always shown.
    if (!isHeatMapEnabled()) {
      return hoverRequest.matchesPosition(document, position) ? next(document, position, token) : null;
    }
    const hover = await next(document, position, token);
    return hover && new vscode.Hover([...hover.contents, createLegend()], hover.range);
  },
};

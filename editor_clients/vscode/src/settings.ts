/** Reads and writes the settings. The list of settings is `contributes.configuration` in package.json. */
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { contributes } from "../package.json";

export const SECTION = "ngram-ls";

const CLIENT_ONLY_KEYS = ["server", "heat-map"];
const SERVER_SETTINGS = Object.entries(contributes.configuration.properties)
  .map(([name, schema]) => ({
    key: name.slice(SECTION.length + 1),
    // Settings with a scope ("machine") name paths outside the workspace, so a cloned repository must not set them.
    isUserOnly: "scope" in schema,
  }))
  .filter(({ key }) => !CLIENT_ONLY_KEYS.includes(key));

export function getSetting<T>(key: string): T | undefined {
  return vscode.workspace.getConfiguration(SECTION).get<T>(key);
}

export function getUserSetting<T>(key: string): T | undefined {
  return vscode.workspace.getConfiguration(SECTION).inspect<T>(key)?.globalValue;
}

/** Returns the explicitly set values only, so that the defaults in package.json do not override ngram-ls.toml. */
export function getServerSettings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const settings: Record<string, unknown> = {};
  for (const { key, isUserOnly } of SERVER_SETTINGS) {
    const { workspaceValue, globalValue } = configuration.inspect(key) ?? {};
    if (isUserOnly && globalValue) {
      settings[key] = globalValue;
    } else if (!isUserOnly && (workspaceValue ?? globalValue) !== undefined) {
      settings[key] = configuration.get(key);
    }
  }
  return settings;
}

/**
 * Inverts the boolean setting `key` in the scope that defines it, and returns the new value.
 * A value equal to the inherited one is removed, as in the Settings editor, so that ngram-ls.toml applies again.
 */
export async function toggleSetting(key: string): Promise<boolean> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const { workspaceValue, globalValue, defaultValue } = configuration.inspect(key) ?? {};
  const isGlobal = workspaceValue === undefined;
  const inheritedValue = isGlobal ? defaultValue : (globalValue ?? defaultValue);
  const value = !configuration.get(key);
  await configuration.update(key, value === inheritedValue ? undefined : value, isGlobal);
  return value;
}

/**
 * Removes, once, the Markdown override that version 0.1.0 stored together with `"ngram-ls.suggest": false`.
 * It would keep the list closed in Markdown after suggestions are turned on again.
 */
export async function migrateSettings(state: vscode.Memento): Promise<void> {
  if (state.get("settingsMigrated")) {
    return;
  }
  const configuration = vscode.workspace.getConfiguration("editor", { languageId: "markdown" });
  const override = configuration.inspect<object>("quickSuggestions")?.globalLanguageValue;
  if (getSetting("suggest") === false && isDeepStrictEqual({ ...override }, { other: "off" })) {
    await configuration.update("quickSuggestions", undefined, true, true);
  }
  await state.update("settingsMigrated", true);
}

export async function openServerSetting(): Promise<void> {
  // In a remote window, a machine setting is on the Remote tab.
  const command = vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings";
  await vscode.commands.executeCommand(command, { query: `@id:${SECTION}.server` });
}

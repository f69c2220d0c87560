/** Finds and runs the ngram-ls command line. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { getUserSetting } from "./settings";

const IS_WINDOWS = process.platform === "win32";
const EXECUTABLE_NAME = IS_WINDOWS ? "ngram-ls.exe" : "ngram-ls";
const BUNDLED_PYTHON_PATH = IS_WINDOWS ? "server/python.exe" : "server/bin/python3";
// The length that a notification can show.
const MAX_ERROR_LINE_LENGTH = 400;

export interface ServerCommand {
  executablePath: string;
  /** The arguments that precede the subcommand. */
  args: string[];
  /** What to do if this server does not work, as a sentence. */
  remedy: string;
}

/** Returns why `path` cannot be run, or undefined if it is an executable file. */
function getPathError(path: string): string | undefined {
  // A relative path could resolve to a file in the workspace.
  if (!isAbsolute(path)) {
    return "is not an absolute path";
  }
  if (!existsSync(path)) {
    return "was not found";
  }
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile() ? undefined : "is a directory";
  } catch {
    return "is not executable";
  }
}

function getExecutablePaths(directories: (string | undefined)[]): string[] {
  return directories.flatMap((directory) => (directory ? [join(directory, EXECUTABLE_NAME)] : []));
}

/** Returns the setting `ngram-ls.server`, without the white space and quotes that a pasted path can have. */
function getConfiguredPath(): string | undefined {
  const value = getUserSetting<string>("server") ?? "";
  const unquotedValue = value.trim().replace(/^(["'])(.*)\1$/, "$2");
  const path = unquotedValue.replace(/^~(?=[\\/])/, homedir);
  return path && path !== "ngram-ls" ? path : undefined;
}

function findInstalledPath(extensionDirectory: string): string | undefined {
  const { PATH, UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME } = process.env;
  // `ngram-ls install` writes its own path here, because an editor started from a desktop has a shorter PATH.
  const recordPath = join(extensionDirectory, "ngram-ls-path");
  const recordedPaths = existsSync(recordPath) ? [readFileSync(recordPath, "utf8").trim()] : [];
  return [
    ...getExecutablePaths(PATH?.split(delimiter) ?? []),
    ...recordedPaths,
    ...getExecutablePaths([UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME, join(homedir(), ".local", "bin")]),
  ].find((path) => !getPathError(path));
}

/**
 * Returns the configured server, else the bundled one, else an installed one.
 * Throws an error with the cause and the remedy if there is none.
 */
export function findServerCommand(extensionDirectory: string): ServerCommand {
  const configuredPath = getConfiguredPath();
  if (configuredPath) {
    const pathError = getPathError(configuredPath);
    if (pathError) {
      throw new Error(`The server ${configuredPath} ${pathError}. Correct or clear the setting ngram-ls.server.`);
    }
    const remedy = "Reinstall it, or correct or clear the setting ngram-ls.server.";
    return { executablePath: configuredPath, args: [], remedy };
  }
  const pythonPath = join(extensionDirectory, BUNDLED_PYTHON_PATH);
  if (existsSync(pythonPath)) {
    const remedy = "Reinstall the extension, from the .vsix file for this operating system and processor.";
    return { executablePath: pythonPath, args: ["-I", "-m", "ngram_ls"], remedy };
  }
  const installedPath = findInstalledPath(extensionDirectory);
  if (installedPath) {
    const remedy = "Reinstall it with pipx or uv, or give another path in the setting ngram-ls.server.";
    return { executablePath: installedPath, args: [], remedy };
  }
  throw new Error(
    "The server was not found. Install the .vsix file for this operating system, which includes it, " +
      "or give its path in the setting ngram-ls.server.",
  );
}

export function spawnCommand(command: ServerCommand, args: string[]): ChildProcessWithoutNullStreams {
  return spawn(command.executablePath, [...command.args, ...args], { cwd: homedir(), windowsHide: true });
}

/** Returns a function that gives the last line that `child` has written to standard error. */
export function trackLastErrorLine(child: ChildProcessWithoutNullStreams): () => string {
  let tail = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    tail = (tail + text).slice(-MAX_ERROR_LINE_LENGTH);
  });
  return () => tail.trim().split("\n").at(-1) ?? "";
}

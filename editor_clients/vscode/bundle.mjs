// Bundles the extension, and collects the licenses of the bundled libraries.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const libraries = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/[^/]+/) ?? []));
const notices = [...libraries].sort().map((directory) => {
  const licenseFile = readdirSync(directory).find((name) => /^licen[cs]e/i.test(name));
  return `${directory.split("/").at(-1)}\n\n${readFileSync(`${directory}/${licenseFile}`, "utf8")}`;
});
writeFileSync("dist/third-party-licences.txt", notices.join("\n\n"));

// Fails if a JavaScript file is in an import circle, or if in-page code imports from a higher folder.
// Types that JSDoc imports count too, which is why neither Biome nor esbuild can do this.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const IN_PAGE = "src/surefoot/page/js";
/** The lowest first. */
const LAYERS =
  "core dom tables locate wait input widgets vision snapshot view observe api.js recorder probe.js save-picker.js".split(
    " ",
  );

const files = [IN_PAGE, "src/surefoot/console/static/js"]
  .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => join(top, name)))
  .filter((file) => file.endsWith(".js"));

function importsOf(file) {
  const found = readFileSync(file, "utf8").matchAll(/\b(?:from |import[ (])"(\.[^"]+\.js)"/g);
  return new Set([...found].map(([, path]) => join(dirname(file), path)).filter((path) => files.includes(path)));
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

const layerOf = (file) => LAYERS.indexOf(relative(IN_PAGE, file).split(sep)[0]);
for (const file of files.filter((one) => one.startsWith(IN_PAGE))) {
  if (layerOf(file) < 0) fail(`${file} is in no layer. Add its folder to scripts/js-imports.mjs.`);
  for (const other of importsOf(file))
    if (layerOf(other) > layerOf(file)) fail(`${file} imports ${other}, which is in a higher layer.`);
}

const visited = new Set();
function findCircles(file, path) {
  if (path.includes(file)) fail(`Import circle: ${[...path.slice(path.indexOf(file)), file].join(" -> ")}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const other of importsOf(file)) findCircles(other, [...path, file]);
}
for (const file of files) findCircles(file, []);

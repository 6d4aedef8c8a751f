import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/sandbox.ts";

// Biome finds a circle among files. These tests keep the folders in the order of docs/architecture.md.

const architecture = readFileSync(`${ROOT}/docs/architecture.md`, "utf8");
/** The first column of the table with this heading. */
const foldersIn = (heading) =>
	architecture
		.split(`| Folder in \`${heading}\` |`)[1]
		.split("\n\n")[0]
		.match(/(?<=^\| `)[^`]+/gm)
		.map((name) => heading + name);
const LAYERS = [...foldersIn("src/").slice(0, -1), ...foldersIn("src/runner/"), "src/runner/"];
/** The files directly in `src/` are below all layers, and have -1. */
const layerOf = (file) => LAYERS.findIndex((folder) => file.startsWith(folder));

const files = globSync("src/**/*.ts", { cwd: ROOT }).map((file) => file.replaceAll("\\", "/"));
const imports = files.flatMap((from) =>
	[...readFileSync(`${ROOT}/${from}`, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => ({
		from,
		to: name.startsWith(".") ? posix.join(from, "..", name) : name,
	})),
);

const RULES = {
	"a folder imports only from those above it": ({ from, to }) => layerOf(to) <= layerOf(from),
	"only pi/ and the runner import the seam": ({ from, to }) => to !== "src/seam.ts" || /^src\/(pi|runner)\//.test(from),
	"list/ and checklist/ use neither Pi nor the disk": ({ from, to }) =>
		!/^src\/(list|checklist)\//.test(from) || to.startsWith("src/"),
	"the runner's git/ knows nothing of Pi or the list": ({ from, to }) =>
		!from.startsWith("src/runner/git/") || /^(node:|src\/runner\/git\/|src\/json)/.test(to),
};
for (const [name, isAllowed] of Object.entries(RULES))
	test(name, () =>
		assert.deepEqual(
			imports.filter((each) => !isAllowed(each)),
			[],
		),
	);

test("the architecture page names every folder", () =>
	assert.deepEqual(
		files.filter(
			(file) => !/^src\/(runner\/)?[^/]+$/.test(file) && !LAYERS.slice(0, -1).some((at) => file.startsWith(at)),
		),
		[],
	));

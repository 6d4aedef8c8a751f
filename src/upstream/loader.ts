// Upstream's files import each other as `./x.js`, and Pi's module loader, jiti, finds each `.ts` file only after dozens
// of failed attempts. So we load upstream with our own jiti, which is told where the files are. Upstream 2.13.9 fixes
// its imports. On upgrading to it, delete this file and import `modules.ts` directly.

import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import * as piAi from "@earendil-works/pi-ai";
import * as piTui from "@earendil-works/pi-tui";
import * as schema from "@juicesharp/rpiv-todo/tool/types.ts";
import * as typebox from "typebox";
import * as typeboxValue from "typebox/value";

const load = createRequire(import.meta.url);
const { createJiti }: typeof import("jiti") = load("jiti");
const root = dirname(load.resolve("@juicesharp/rpiv-todo/package.json"));

/** Each way in which upstream can spell a file in one of its folders. No two of those files have the same name. */
const alias = Object.fromEntries(
	["state", "tool", "view"].flatMap((folder) =>
		readdirSync(join(root, folder)).flatMap((file) =>
			[".", `./${folder}`, `../${folder}`].map((from) => [
				`${from}/${file.replace(/ts$/, "js")}`,
				join(root, folder, file),
			]),
		),
	),
);

const jiti = createJiti(import.meta.url, {
	alias,
	extensions: [".ts"],
	tryNative: false,
	// So that /reload reads upstream anew, as it does our own files.
	moduleCache: false,
	// What Pi has loaded already.
	virtualModules: {
		"@earendil-works/pi-ai": piAi,
		"@earendil-works/pi-tui": piTui,
		typebox,
		"typebox/value": typeboxValue,
		"./tool/types.js": schema,
	},
});

export const { requireConfig, importEngine }: typeof import("./modules.ts") = jiti("./modules.ts");

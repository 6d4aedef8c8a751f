// The entry of every npm command. Plain JavaScript, because it must start on a Node that is too old for Pi.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const NEEDED = "22.19";
const isWindows = process.platform === "win32";

/** @type {(message: string) => never} */
const stop = (message) => {
	console.error(message);
	process.exit(1);
};

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
function run(command, args, options) {
	const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit", ...options });
	if (error) stop(`Could not run ${command}: ${error.message}`);
	if (status !== 0) process.exit(status ?? 1);
}

/** Installers write to stderr, so that stdout holds only the command's own output. */
const TO_STDERR = { stdio: /** @type {["ignore", 2, 2]} */ (["ignore", 2, 2]) };

function findNode() {
	if (process.versions.node.localeCompare(NEEDED, "en", { numeric: true }) >= 0) return process.execPath;
	const folder = join(root, ".node");
	const node = isWindows ? join(folder, "node.exe") : join(folder, "bin", "node");
	if (existsSync(node)) return node;
	const problem = `Pi needs Node ${NEEDED} or later, and this is ${process.versions.node}.`;
	if (spawnSync("micromamba", ["--version"]).error)
		stop(`${problem} Install a newer Node, or micromamba to fetch one.`);
	console.error(`${problem} Fetching Node 24 from conda-forge into .node/`);
	run(
		"micromamba",
		["create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", "nodejs=24"],
		TO_STDERR,
	);
	return node;
}

/** @param {string} folder */
function install(folder) {
	// npm rewrites the second file whenever it changes node_modules.
	const locks = [join(folder, "package-lock.json"), join(folder, "node_modules", ".package-lock.json")];
	const stamp = join(folder, "node_modules", ".installed");
	const read = (/** @type {string} */ file) => (existsSync(file) ? readFileSync(file, "utf8") : "");
	if (read(stamp) === locks.map(read).join("")) return;
	run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { ...TO_STDERR, cwd: folder, shell: isWindows });
	writeFileSync(stamp, locks.map(read).join(""));
}

const [command, ...args] = process.argv.slice(2);
const node = findNode();
process.env.PATH = dirname(node) + delimiter + process.env.PATH;
install(root);

const TEST = ["--test", "--test-timeout=600000", "--test-reporter=spec"];
const SLOW_TAG = String.raw`\[slow\]`;
const SHARDS = ["1/3", "2/3", "3/3"];

/**
 * Runs one shard, and shows each result as it comes. Its summary, with the details of any failure, is returned
 * instead, since the other shards' output would bury it.
 * @param {string[]} options
 */
async function testShard(options) {
	const child = spawn(node, [...TEST, "--test-isolation=none", ...options], {
		cwd: root,
		stdio: ["ignore", "pipe", 2],
	});
	const closed = once(child, "close");
	let summary = "";
	for await (const line of createInterface(/** @type {import("node:stream").Readable} */ (child.stdout))) {
		if (summary || line.includes("ℹ tests")) summary += `${line}\n`;
		else console.log(line);
	}
	const [code] = await closed;
	if (code !== 0) process.exitCode = 1;
	return summary;
}

/**
 * Loading Pi takes longer than most files' tests, so a few processes share out the files.
 * @param {string} filter An option of Node's that chooses tests by name.
 * @param {string[]} paths Files or folders.
 */
async function test(filter, paths) {
	// Each process would otherwise compile Pi anew.
	process.env.NODE_COMPILE_CACHE ??= join(tmpdir(), "node-compile-cache");
	const missing = paths.find((path) => !existsSync(resolve(root, path)));
	if (missing) stop(`There is no file or folder ${missing}.`);
	const files = paths.map((path) => (path.endsWith(".ts") ? path : join(path, "**/*.test.ts")));
	const summaries = await Promise.all(SHARDS.map((shard) => testShard([filter, `--test-shard=${shard}`, ...files])));
	console.log(`\n${summaries.join("\n")}\n${process.exitCode ? "FAILED" : "OK"}`);
}

/** The folders of `tests/`, but for the one that needs other hosts installed. */
const testFolders = () =>
	readdirSync(join(root, "tests")).flatMap((name) => (name === "hosts" ? [] : join("tests", name)));
const testPaths = args.length > 0 ? args : testFolders();

if (command === "start") run(node, ["scripts/demo.ts"]);
else if (command === "bench") run(node, ["bench/main.ts", ...args]);
else if (command === "eval") run(node, ["bench/eval/main.ts", ...args]);
else if (command === "hosts") {
	for (const host of ["oldest-pi", "pi-web", "pi-acp"]) install(join(root, "tests", "hosts", host));
	run(node, [...TEST, "tests/hosts/*.test.ts"]);
} else if (command === "slow") await test(`--test-name-pattern=${SLOW_TAG}`, testPaths);
else {
	run(node, ["node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"]);
	run(node, ["node_modules/typescript/bin/tsc"]);
	await test(`--test-skip-pattern=${SLOW_TAG}`, testPaths);
}

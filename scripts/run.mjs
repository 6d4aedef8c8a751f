// The entry of every npm command. Plain JavaScript, because it must start on a Node that is too old for Pi.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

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

const TEST = ["--test", "--test-timeout=600000"];

/** A line of the summary that each of Node's test processes ends with, such as `ℹ pass 130`. */
const SUMMARY_LINE = /^ℹ (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) ([\d.]+)\n/gm;

/**
 * Loading Pi takes longer than most files' tests, so a few processes share out the files. Their summaries are added up.
 * @param {string[]} files
 */
async function testInShards(files) {
	/** @type {Record<string, number>} */
	const totals = { tests: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0 };
	const shards = ["1/3", "2/3", "3/3"].map((shard) => {
		const options = [...TEST, "--test-isolation=none", "--test-reporter=spec", `--test-shard=${shard}`];
		return new Promise((resolve) => {
			execFile(node, [...options, ...files], { cwd: root, maxBuffer: Infinity }, (error, stdout, stderr) => {
				const output = stripVTControlCharacters(stdout);
				for (const [, name, count] of output.matchAll(SUMMARY_LINE)) totals[name] += Number(count);
				process.stdout.write(output.replace(SUMMARY_LINE, "") + stderr);
				if (error) process.exitCode = 1;
				resolve(undefined);
			});
		});
	});
	await Promise.all(shards);
	const { tests, pass, fail, cancelled, skipped } = totals;
	const verdict = process.exitCode ? "FAILED" : "OK";
	console.log(`\n${verdict}: ${pass} of ${tests} tests passed, ${fail + cancelled} failed, ${skipped} skipped`);
}

if (command === "start") run(node, ["scripts/demo.ts"]);
else if (command === "bench") run(node, ["bench/main.ts", ...args]);
else if (command === "hosts") {
	for (const host of ["oldest-pi", "pi-web", "pi-acp"]) install(join(root, "tests", "hosts", host));
	run(node, [...TEST, "tests/hosts/*.test.ts"]);
} else {
	run(node, ["node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"]);
	run(node, ["node_modules/typescript/bin/tsc"]);
	// Each process would otherwise compile Pi anew.
	process.env.NODE_COMPILE_CACHE ??= join(tmpdir(), "node-compile-cache");
	if (args.length > 0) run(node, [...TEST, ...args]);
	else await testInShards(["tests/unit/*.test.ts", "tests/*.test.ts", "tests/runner/**/*.test.ts"]);
}

import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { EXTENSIONS, markdownTable, median, quantile, TITLES } from "./contenders.ts";
import { largeRepository } from "./large-repository.ts";
import { badNight } from "./night.ts";
import { firstCallTime, firstListTime, ownStartTime, startTime } from "./start-up.ts";
import { planCost, requestCost, requestsSpent } from "./tokens.ts";
import { JOBS, trimmedCost } from "./trimming.ts";

const { values: options } = parseArgs({
	options: {
		json: { type: "boolean" },
		rounds: { type: "string", default: "21" },
		against: { type: "string" },
		only: { type: "string", default: "" },
	},
});
const rounds = Number(options.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error(`--rounds takes a count, not ${options.rounds}`);

const ALL = ["bare", "upstream", "lean"];
const TOOLS = ["upstream", "lean"];

const once = (contenders, measure) => async () => {
	const results = {};
	for (const contender of contenders) results[contender] = await measure(contender);
	return results;
};

/** Takes the contenders in turn, so that a slow spell hits all alike. The first round only warms the caches. */
const timed = (contenders, measure, count) => async () => {
	const samples = [];
	for (let round = 0; round <= count; round++) {
		samples.push(await once(contenders, measure)());
		process.stderr.write(".");
	}
	return once(contenders, (contender) => {
		const times = samples.slice(1).map((sample) => sample[contender]);
		// Against bare Pi in the same round, where there is one.
		const isAdded = contender !== "bare" && contenders.includes("bare");
		const values = isAdded ? times.map((time, round) => time - samples[round + 1].bare) : times;
		return { [isAdded ? "addedMs" : "ms"]: median(values), spread: quantile(values, 0.75) - quantile(values, 0.25) };
	})();
};

function inProcess(contender, measure, count) {
	const args = [
		"--expose-gc",
		join(import.meta.dirname, "sessions.ts"),
		measure,
		contender,
		String(count),
		options.against ?? "",
	];
	return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

const inOwnProcess = (contenders, measure, count) =>
	once(contenders, (contender) => inProcess(contender, measure, count));

const callTime = (tasks) => timed(withOther(TOOLS), (contender) => inProcess(contender, "callTime", tasks).ms, few);

const withOther = (contenders) => (options.against ? [...contenders, "other"] : contenders);
const extensionsOf = (contender) => EXTENSIONS[contender] ?? [options.against];

const ownTime = (setup, count) =>
	timed(withOther(TOOLS), (contender) => ownStartTime(extensionsOf(contender), setup), count);

const few = Math.ceil(rounds / 4);
const MEASURES = {
	"Added to every request": once(TOOLS, (contender) => requestCost(contender)),
	"Added to every request, end offered": once(["lean"], () => requestCost("lean", { config: { endOnAnswer: true } })),
	"Added to every request, minimal schema": once(["lean"], () =>
		requestCost("lean", { config: { schema: "minimal" } }),
	),
	"Added to every request, codemode on": once(TOOLS, (contender) =>
		requestCost(contender, { settings: { defaultTools: ["+codemode"] } }),
	),
	"Plan of 20 steps": once(TOOLS, (contender) => planCost(contender, 20)),
	"Plan of 200 steps": once(TOOLS, (contender) => planCost(contender, 200)),
	"Two rounds of five steps": once(TOOLS, requestsSpent),
	"100 plans of ten steps": inOwnProcess(["lean"], "manyPlans", 100),
	"A linked file of 1,000 steps": inOwnProcess(["lean"], "linkedSteps", 1000),
	...Object.fromEntries(
		Object.entries(JOBS).map(([name, job]) => [`Run of ${name}`, once(["lean"], () => trimmedCost(job))]),
	),
	"A bad night of twelve tasks": once(["lean"], badNight),
	"A task under --commit, 30,000 files and as many ignored": once(["lean"], largeRepository),
	"Start, empty session": timed(ALL, (contender) => startTime(contender), rounds),
	"Start, nothing compiled yet": timed(ALL, (contender) => startTime(contender, { env: { JITI_FS_CACHE: "0" } }), few),
	"Resume, 2,000 entries": timed(ALL, (contender) => startTime(contender, { entries: 2000 }), rounds),
	"Resume, 20,000 entries": timed(ALL, (contender) => startTime(contender, { entries: 20_000 }), rounds),
	"Resume, to the first /todos": timed(withOther(ALL), (contender) => firstListTime(extensionsOf(contender)), rounds),
	"Own time, empty session": ownTime({}, rounds),
	"Own time, with a config file": ownTime({ config: { maxWidgetLines: 8 } }, rounds),
	"Own time, nothing compiled yet": ownTime({ env: { JITI_FS_CACHE: "0" } }, few),
	"Own time, resuming 2,000 entries": ownTime({ entries: 2000 }, rounds),
	"Own time, resuming 20,000 entries": ownTime({ entries: 20_000 }, rounds),
	"First call, after a 2 s reply": timed(
		withOther(TOOLS),
		(contender) => firstCallTime(extensionsOf(contender), 2000),
		few,
	),
	"First call, after an instant reply": timed(
		withOther(TOOLS),
		(contender) => firstCallTime(extensionsOf(contender), 0),
		few,
	),
	"Call and frame, 20 tasks": callTime(20),
	"Call and frame, 200 tasks": callTime(200),
	"Call and frame, 1,000 tasks": callTime(1000),
	"A turn after 300 calls, 1,000 tasks": inOwnProcess(TOOLS, "turnAfterReads", 300),
	"Batch of 999, 5 blockers each": inOwnProcess(["lean"], "largeBatch", 5),
	"Batch of 999, 200 blockers each": inOwnProcess(["lean"], "largeBatch", 200),
	"Board key, 1,000 tasks": inOwnProcess(["lean"], "boardKey", 1000),
	"A session in a new folder": inOwnProcess(ALL, "newFolder", 21),
	"200 sessions open": inOwnProcess(ALL, "manySessions", 200),
	"1,000 sessions disposed": inOwnProcess(TOOLS, "retainedLists", 1000),
};

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });
const UNITS = {
	calls: (value) => `${value} calls`,
	tokens: (value) => `${number(value)} tokens`,
	quarterChars: (value) => `${number(value)} chars/4`,
	bytes: (value) => `${number(value / 1000)} KB`,
	ms: (value) => `${number(value)} ms`,
	cpuMs: (value) => `${number(value)} ms of CPU`,
	addedMs: (value) => `${value < 0 ? "" : "+"}${number(value)} ms`,
	spread: (value) => `IQR ${number(value)}`,
	overlays: (value) => `${value} showing their own list`,
	requests: (value) => `${value} requests`,
	finished: (value) => `${value} of the 10 that can be finished`,
	exitCode: (value) => `exit ${value}`,
	stashes: (value) => `${value} stash`,
	writtenShare: (value) => `the model wrote ${Math.round(value * 100)}% of the tokens`,
	listAlone: (value) => `${value} for the list alone`,
	planBytes: (values) => `plans 5, 30 and 100 add ${values.map((value) => number(value / 1000)).join(" / ")} KB`,
	planMs: (values) => `a call takes ${values.map(number).join(" / ")} ms`,
	sessionBytes: (value) => `${(value / 1e6).toFixed(1)} MB`,
	stepBytes: (values) => `steps 100 and 900 add ${values.map((value) => value.toLocaleString("en")).join(" / ")} bytes`,
	costShare: (value) => `${value.toFixed(2)} of the cost untrimmed`,
	peaks: (values) => `peak context ${values.map((value) => `${Math.round(value / 1000)}k`).join(" against ")}`,
	thirtyBytes: (value) => `thirty make ${number(value / 1000)} KB`,
	afterOthersMs: (value) => `${number(value)} ms after read`,
	afterReadsMs: (value) => `${number(value)} ms after get`,
	taskTimes: ([byRun, byModel]) =>
		`${number(byRun)} ms, ${(byRun / byModel).toFixed(1)} times the ${number(byModel)} ms of a model that commits by itself`,
	outcome: String,
	arrowMs: (value) => `arrow ${number(value)} ms`,
	tickMs: (value) => `tick ${number(value)} ms`,
	noteMs: (value) => `note ${number(value)} ms`,
	kilobytes: (value) => `${number(value)} KB each`,
	retained: (value) => `${value} lists retained`,
};

function table(results) {
	const cell = (result = {}) =>
		Object.entries(result)
			.map(([unit, value]) => UNITS[unit](value))
			.join(", ");
	const titles = { ...TITLES, ...(options.against && { other: options.against }) };
	const rows = Object.entries(results).map(([name, result]) => [
		name,
		...Object.keys(titles).map((contender) => cell(result[contender])),
	]);
	return markdownTable(["Measure", ...Object.values(titles)], rows);
}

const chosen = Object.entries(MEASURES).filter(([name]) => name.toLowerCase().includes(options.only.toLowerCase()));
if (chosen.length === 0) throw new Error(`--only ${options.only} matches none of: ${Object.keys(MEASURES).join("; ")}`);
const results = {};
for (const [index, [name, measure]] of chosen.entries()) {
	process.stderr.write(`[${index + 1}/${chosen.length}] ${name} `);
	results[name] = await measure();
	process.stderr.write("\n");
}
const machine = `Node ${process.versions.node}, ${process.platform}, ${cpus().length} × ${cpus()[0].model}`;
console.log(
	options.json ? JSON.stringify({ machine, results }, null, "\t") : `${table(results)}\n\n${machine}. Scripted model.`,
);

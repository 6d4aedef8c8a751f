// `npm run eval`: how well a real model uses the list, beside upstream's and beside none.

import { parseArgs } from "node:util";
import { ModelRuntime } from "@earendil-works/pi-coding-agent";
import { markdownTable, TITLES } from "../contenders.ts";
import { JOBS } from "./jobs.ts";
import { MAX_REQUESTS, play } from "./play.ts";
import { score } from "./score.ts";

const USAGE = `The eval needs a model. Use one that your own Pi has (pi --list-models names them):
  npm run eval -- --model PROVIDER/ID
Or use any OpenAI-style endpoint, such as llama.cpp's llama-server, with its key in EVAL_API_KEY if it needs one:
  npm run eval -- --url http://127.0.0.1:8080/v1 --model ID
Other options: --rounds N (3), --only JOB, --json`;

function stop(message) {
	console.error(message);
	process.exit(1);
}

function readOptions() {
	const text = { type: "string" };
	const options = {
		model: text,
		url: text,
		only: { ...text, default: "" },
		rounds: { ...text, default: "3" },
		json: { type: "boolean" },
	};
	try {
		return parseArgs({ options }).values;
	} catch (error) {
		return stop(`${error.message}\n${USAGE}`);
	}
}

async function openModel({ url, model: name }) {
	const modelRuntime = await ModelRuntime.create();
	if (url) {
		const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
		const models = [
			{ id: name, name, reasoning: false, input: ["text"], cost, contextWindow: 32_000, maxTokens: 1000 },
		];
		modelRuntime.registerProvider("eval", {
			baseUrl: url,
			api: "openai-completions",
			apiKey: process.env.EVAL_API_KEY ?? "none",
			models,
		});
	}
	const [provider, ...id] = url ? ["eval", name] : name.split("/");
	return {
		modelRuntime,
		model: modelRuntime.getModel(provider, id.join("/")) ?? stop(`Pi has no model ${name}.\n${USAGE}`),
	};
}

const options = readOptions();
const rounds = Number(options.rounds);
if (!options.model) stop(USAGE);
if (!Number.isInteger(rounds) || rounds < 1) stop(`--rounds takes a count, not ${options.rounds}`);
const jobNames = Object.keys(JOBS).filter((name) => name.includes(options.only));
if (jobNames.length === 0) stop(`--only ${options.only} matches none of: ${Object.keys(JOBS).join("; ")}`);
const source = await openModel(options);

const contenders = Object.keys(TITLES);
const total = rounds * jobNames.length * contenders.length;
console.error(
	`${total} plays of at most ${MAX_REQUESTS} requests each: up to ${total * MAX_REQUESTS} requests to ${options.model}.`,
);
const plays = [];
for (let round = 1; round <= rounds; round++) {
	for (const contender of contenders) {
		for (const job of jobNames) {
			const scored = score(JOBS[job], await play(JOBS[job], contender, source));
			const { requests, failedRequests } = scored.counts;
			// A bad key or address must not pass for a model that does nothing.
			if (plays.length === 0 && failedRequests === requests)
				stop(`The model could not be reached: ${scored.errors[0]}`);
			plays.push({ round, job, contender, ...scored });
			console.error(
				`[${plays.length}/${total}] ${TITLES[contender]}, ${job}: ${requests} requests ${scored.errors.join(" ")}`.trim(),
			);
		}
	}
}

const COLUMNS = {
	Finished: ["finished", "plays"],
	"List used": ["listUsed", "plays"],
	"List true": ["listTrue", "playsWithSteps"],
	"Ticked, not done": ["tickedNotDone", "ticked"],
	"Calls as sent": ["asSent", "calls"],
	Repaired: ["repaired", "calls"],
	Failed: ["failed", "calls"],
	"Requests for the list alone": ["listAlone", "requests"],
	"Failed requests": ["failedRequests", "requests"],
	Tokens: ["tokens"],
};
const results = [...jobNames, "all"].flatMap((job) =>
	contenders.map((contender) => {
		const own = plays.filter((each) => each.contender === contender && (job === "all" || each.job === job));
		const sums = Object.keys(own[0].counts).map((name) => [
			name,
			own.reduce((sum, { counts }) => sum + counts[name], 0),
		]);
		return { job, contender, ...Object.fromEntries(sums) };
	}),
);
const slips = plays.flatMap(({ job, contender, slips }) => slips.map((slip) => ({ job, contender, ...slip })));

if (options.json) console.log(JSON.stringify({ model: options.model, rounds, results, slips }, null, "\t"));
else {
	const cellsOf = (result) =>
		Object.values(COLUMNS).map((names) => names.map((name) => result[name].toLocaleString("en")).join("/"));
	const rows = results.map((result) => [result.job, TITLES[result.contender], ...cellsOf(result)]);
	console.log(`${markdownTable(["Job", "Contender", ...Object.keys(COLUMNS)], rows)}\n`);
	for (const { job, contender, verdict, sent, reply } of slips)
		console.log(`${TITLES[contender]}, ${job}, ${verdict}: ${JSON.stringify(sent)} → ${JSON.stringify(reply)}`);
}
if (plays.some(({ errors }) => errors.length > 0)) {
	console.error("Some requests failed, so these figures may understate the model.");
	process.exitCode = 1;
}

import { todo, work } from "../tests/support/model.ts";
import { createSandbox, ROOT, UPSTREAM } from "../tests/support/sandbox.ts";

export const EXTENSIONS = { bare: [], upstream: [UPSTREAM], lean: [ROOT] };

export const TITLES = { bare: "Bare Pi", upstream: "rpiv-todo 2.11.0", lean: "rpiv-todo-lean" };

const VERBS = ["Write", "Test", "Review", "Document"];
const THINGS = [
	"the config parser",
	"the retry logic",
	"the session store",
	"the error messages",
	"the release script",
];
export const planOf = (steps) =>
	Array.from({ length: steps }, (_, index) => `${VERBS[index % 4]} ${THINGS[Math.floor(index / 4) % 5]}`);

/** The model's replies for a plan worked to the end, each tool at its best: the same turns, no optional fields. */
export function planReplies(contender, steps, earlierTasks = 0) {
	const plan = planOf(steps);
	const set = (id, status, more) => todo({ action: "update", id: earlierTasks + id, status, ...more });
	if (contender === "lean") {
		return [
			todo({ action: "create", tasks: plan.map((subject) => ({ subject })), status: "in_progress" }),
			...plan.map((_, index) =>
				set(index + 1, "completed", index + 1 < steps ? { next: earlierTasks + index + 2 } : {}),
			),
		];
	}
	return [
		[...plan.map((subject) => todo({ action: "create", subject })), set(1, "in_progress")],
		...plan.map((_, index) => [
			set(index + 1, "completed"),
			...(index + 1 < steps ? [set(index + 2, "in_progress")] : []),
		]),
	];
}

/** A round of work in which every update that can go along with other output does. Upstream cannot join the answer. */
export function roundReplies(contender, round, steps) {
	const replies = planReplies(contender, steps, round * steps).map((calls) => [calls].flat());
	const last = replies.pop();
	const ending = contender === "lean" ? [["Done.", todo({ ...last[0].args, end: true })]] : [last, "Done."];
	return [...replies.map((calls) => [...calls, ...work()]), ...ending];
}

export async function inSandbox(options, work) {
	let cleanUp;
	const after = (cleanup) => {
		cleanUp = cleanup;
	};
	const sandbox = await createSandbox({ after }, options);
	try {
		return await work(sandbox);
	} finally {
		await cleanUp();
	}
}

/** The value that this share of the samples lies below. */
export const quantile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * share)];
export const median = (samples) => quantile(samples, 0.5);

export function markdownTable(titles, body) {
	const rows = [titles, titles.map(() => "---"), ...body];
	const widths = titles.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
	return rows.map((row) => `| ${row.map((text, column) => text.padEnd(widths[column])).join(" | ")} |`).join("\n");
}

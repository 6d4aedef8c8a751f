import { promptHeadless } from "../../support/project.ts";
// Random nights under --commit, with the days between them, in real Pi sessions. The oracle reads only git.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import * as fc from "fast-check";
import { bash, finish, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";
import { runs } from "../../support/random.ts";
import { stateOf } from "../../support/tasks.ts";

const PLAN = ["A", "B", "C", "D"].map((name) => `- [ ] ${name}\n`).join("");

const edit = (name) => `echo ${name} > ${name}`;
const commit = (name) => `${edit(name)}; git add ${name}; git commit -qm ${name} ${name}`;
/** What a person does by day, or has the model do. Each gets a name for its file, commit or branch. */
const DEEDS = {
	edit,
	commit,
	"change left work": (name) => `for file in $(git ls-files -o); do echo ${name} >> $file; done`,
	pull: (name) =>
		`git push -qf ../remote HEAD:main; git -C ../remote update-ref refs/heads/main $(git -C ../remote commit-tree -p main -m ${name} main^{tree}); git pull -q --ff-only ../remote main`,
	"switch branch": (name) => `git switch -qc ${name}`,
};
const COMMANDS = ["wait ID", "answer ID yes", "done ID", "rm ID", "run off"];
const NIGHT_STEPS = ["write", "commit", "land", "wait"];
const NIGHT_ENDS = [
	"error",
	"Esc",
	"Esc and Yes",
	"Esc and No",
	"run off",
	"hint to commit",
	"hint to pull",
	"hint to edit",
];

const oneOf = (choices) => fc.constantFrom(...choices);
const anyDay = fc.oneof(
	fc.record({ deed: oneOf(Object.keys(DEEDS)), by: oneOf(["hand", "chat", "chat, which completes the task"]) }),
	fc.record({ command: oneOf(COMMANDS), id: fc.integer({ min: 1, max: 2 }) }),
);
const anyRound = fc.record({
	steps: fc.array(oneOf(NIGHT_STEPS), { minLength: 1, maxLength: 3 }),
	end: oneOf(NIGHT_ENDS),
	days: fc.array(anyDay, { minLength: 1, maxLength: 3 }),
	isNewSession: fc.boolean(),
	answer: oneOf(["Yes", "No"]),
});

async function play(rounds) {
	const cleanups = [];
	const week = { answer: "No", afterPause: "No", count: 0, dayCommits: [], agreed: new Set() };
	async function select(title, options) {
		// The days' own prompts are chat.
		if (title.startsWith("Go on with the run")) return options.find((option) => option.startsWith(week.afterPause));
		// A file that is agreed to is the task's from then on, with all that the days have written into it.
		for (const file of week.answer === "Yes" ? title.split(": ").at(-1).split(", ") : [])
			for (const name of sh(`cat ${file}`).split("\n")) week.agreed.add(name);
		return options.find((option) => option.startsWith(week.answer));
	}
	const project = await inRepository({ after: (cleanup) => cleanups.push(cleanup) }, PLAN, {
		mode: "tui",
		ui: { select, onTerminalInput: () => () => {} },
	});
	const { git, sandbox } = project;
	const sh = (script) =>
		execFileSync("sh", ["-ec", script], {
			cwd: sandbox.cwd,
			env: { ...process.env, ...sandbox.env },
			encoding: "utf8",
		});
	const snapshot = () =>
		sh(
			"git for-each-ref; git status -bs -- ':!tasks.md'; git ls-files -s; git stash list; git ls-files -o | xargs cat /dev/null",
		);
	const currentId = () =>
		project.host.tasks().find((task) => stateOf(task) === "in_progress")?.id ??
		project.host.tasks().find((task) => stateOf(task) === "pending")?.id ??
		1;
	function noteDayCommit() {
		if (git("log", "-1", "--format=%s").startsWith("day"))
			week.dayCommits.push([git("rev-parse", "HEAD"), git("branch", "--show-current")]);
	}
	/** Plays these replies to the model's end, and drops those that it never asked for. */
	async function send(prompt, replies) {
		sandbox.model.otherwise(() => replies.shift() ?? "ok");
		await project.send(prompt);
	}

	async function playDay({ deed, by, command, id }) {
		const script = deed && DEEDS[deed](`day${++week.count}`);
		if (by === "hand") sh(script);
		let expected = snapshot();
		function doDeed() {
			assert.equal(snapshot(), expected, "a prompt changed git");
			return bash(script);
		}
		function afterDeed() {
			expected = snapshot();
			return by === "chat" ? "Done" : finish(currentId());
		}
		if (by !== "hand") await send(command ? `/todos ${command.replace("ID", id)}` : "please", [doDeed, afterDeed]);
		assert.equal(snapshot(), expected, "git was changed outside a run");
		noteDayCommit();
	}

	const pressEsc = () => project.host.session.abort().then(() => "too late");

	/** A correction in the process that was paused. After No it is a day's chat, and git is left alone. */
	async function correct(answer) {
		const commits = git("rev-list", "--all");
		const replies = [
			[bash(edit(`${answer === "Yes" ? "night" : "day"}${++week.count}`)), finish(currentId())],
			pressEsc,
		];
		sandbox.model.otherwise(() => replies.shift() ?? "ok");
		const wasPaused = project.host.notices.at(-1)?.message.startsWith("Run paused");
		week.afterPause = answer;
		if (wasPaused) await promptHeadless(project.host, "do it this way");
		week.afterPause = "No";
		if (answer === "No") assert.equal(git("rev-list", "--all"), commits, "chat after a pause changed git");
	}

	function nightReplies({ steps, end }) {
		const type = (text) => project.host.session.prompt(text, { streamingBehavior: "steer" });
		const replies = {
			write: () => bash(edit(`night${++week.count}`)),
			commit: () => bash(commit(`night${++week.count}`)),
			land: () => [bash(edit(`night${++week.count}`)), finish(currentId())],
			wait: () => todo({ id: currentId(), status: "waiting" }),
		};
		const hint = (deed, name) => [
			() => type("please").then(() => bash("true")),
			() => bash(DEEDS[deed](`${name}${++week.count}`)),
			() => {
				noteDayCommit();
				return deed === "edit" ? "Done" : replies.wait();
			},
		];
		const endings = {
			error: [USAGE_LIMIT],
			Esc: [pressEsc],
			"Esc and Yes": [pressEsc],
			"Esc and No": [pressEsc],
			"run off": [() => type("/todos run off").then(() => finish(currentId()))],
			"hint to commit": hint("commit", "day"),
			"hint to pull": hint("pull", "day"),
			"hint to edit": hint("edit", "day"),
		};
		return [...steps.map((step) => replies[step]), ...endings[end]];
	}

	function assertDaysUntouched() {
		for (const [hash, branch] of week.dayCommits) git("merge-base", "--is-ancestor", hash, branch);
		const ours = sh("git log --branches --format=%H --invert-grep --grep=^day; git stash list --format=%H").match(
			/.+/g,
		);
		for (const hash of ours.filter((each) => git("log", "-1", "--format=%P", each))) {
			const taken = git("diff", `${hash}^`, hash).match(/(?<=^\+)day\d+$/gm) ?? [];
			assert.deepEqual(
				taken.filter((name) => !week.agreed.has(name)),
				[],
				`${hash} took a day's work without a Yes`,
			);
		}
	}

	try {
		git("init", "--bare", "../remote");
		for (const round of rounds) {
			if (round.isNewSession) project.host = undefined;
			week.answer = round.answer;
			await send("/todos run tasks.md --commit", nightReplies(round));
			if (round.end.startsWith("Esc and")) await correct(round.end.slice("Esc and ".length));
			assertDaysUntouched();
			for (const day of round.days) await playDay(day);
		}
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}

test("[slow] outside a run git is left alone, and no run takes a day's commits, or its files without a Yes", () =>
	fc.assert(fc.asyncProperty(fc.array(anyRound, { minLength: 4, maxLength: 4 }), play), {
		...runs(3, 32),
		endOnFailure: true,
	}));

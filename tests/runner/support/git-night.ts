// Turns a random night under --commit into the model's messages, and into what git has to hold in the morning.
import { bash, finish, todo } from "../../support/model.ts";

export const CHECK = "test ! -f broken";
export const SECRET = "SECRET";

export const HOOKS = {
	none: ["post-commit", "true"],
	"wants feat:": ["commit-msg", 'grep -q "^feat:" "$1"'],
	"adds everything": ["pre-commit", "git add -A"],
	"rewrites the plan": ["pre-commit", "sed -i 's/^- /* /' tasks.md; git add tasks.md"],
};

/** The model's message ends here. */
const BREAK = Symbol("break");

function write(task, night, name = `task${task.id}-edit${night.edits++}`) {
	task.uncommitted.add(name);
	return bash(`echo task${task.id} > ${name}`);
}

function commit(task, before = "") {
	const title = `feat: task${task.id} part${task.ownCommits.length}`;
	task.ownCommits.push({ title, files: [...task.uncommitted] });
	task.uncommitted.clear();
	return bash(`git add -A; ${before} git commit -q --allow-empty -m '${title}'`);
}

/** A completion that is refused. What the model has written after it, for the next task, has to be skipped. */
function refused(task, night) {
	task.refusals++;
	return [finish(task.id), bash(`touch too-early${night.edits++}`), BREAK];
}

/** The model does something that may not land, is refused once, and takes it back. */
const detour = (there, back) => (task, night) =>
	task.refusals > 0 ? [] : [bash(there), ...refused(task, night), bash(back)];

export const MOVES = {
	write: (task, night) => [write(task, night)],
	"end the message": () => [BREAK],
	commit: (task) => [commit(task)],
	"commit a secret by force": (task) => {
		task.mayHaveCommittedSecret = true;
		return [commit(task, "git add -f .env;")];
	},
	"overwrite .gitignore": (task, night) => {
		task.mayHaveCommittedSecret = true;
		return [write(task, night, ".gitignore")];
	},
	"write a secret and ignore it": (task, night) => {
		const folder = `config${night.edits++}`;
		task.uncommitted.add(`${folder}/.gitignore`);
		task.hasOwnSecret = true;
		night.secrets.push(`${folder}/key`);
		return [
			bash(`mkdir ${folder}; printf 'key\\ntask${task.id}' > ${folder}/.gitignore; echo ${SECRET} > ${folder}/key`),
		];
	},
	"stash and pop": () => [bash("git stash"), BREAK, bash("git stash pop")],
	"revert the plan": () => [bash("git checkout HEAD -- tasks.md")],
	"take back its last commit": (task) => {
		for (const name of task.ownCommits.at(-1)?.files ?? []) task.uncommitted.add(name);
		return task.ownCommits.pop() ? [bash("git reset -q --soft HEAD~")] : [];
	},
	"make a branch": (task, night) => {
		if (task.ownCommits.length > 0) return [];
		task.isOnNewBranch = true;
		return [bash(`git switch -qc branch${night.edits++}`)];
	},
	"break the check": detour("touch broken", "rm broken"),
	"detach HEAD": detour("git switch -q --detach", "git switch -q -"),
	"reset below the base": detour("git reset -q --soft first", "git reset -q --soft ORIG_HEAD"),
	"leave conflict markers": detour(
		"echo '<<<<<<< HEAD' > conflict",
		"git rm -qf --ignore-unmatch conflict; rm -f conflict",
	),
	"clone a repository": detour("git clone -q . nested", "rm -rf nested"),
	"the person commits": (task, night) => {
		// A commit under the person's is never rewritten, whatever it holds.
		if (task.mayHaveCommittedSecret || task.isOnNewBranch) return [];
		const name = `person${night.edits++}`;
		night.commits.push(...task.ownCommits.splice(0), { title: `feat: ${name}`, files: [name] });
		return [BREAK, { personCommits: name }];
	},
};

const filesOf = ({ ownCommits, uncommitted }) => [
	...new Set([...ownCommits.flatMap(({ files }) => files), ...uncommitted]),
];
const wait = ({ id }) => todo({ id, status: "waiting", reason: "which?" });

function land(task, night) {
	const steps = [];
	if (night.hook === "wants feat:" && task.ownCommits.length === 0) steps.push(...refused(task, night), commit(task));
	night.commits.push({ title: task.ownCommits[0]?.title ?? `task${task.id}`, files: filesOf(task), ticks: task.id });
	return [...steps, finish(task.id)];
}

const settingAside = (stepsOf) => (task, night) => {
	const steps = stepsOf(task, night);
	night.stashes.push({ id: task.id, files: filesOf(task) });
	if (!task.isOptional) night.exitCode = 2;
	return steps;
};

export const ENDINGS = {
	land,
	wait: settingAside((task) => [wait(task)]),
	drop: settingAside(({ id }) => [todo({ action: "delete", id })]),
	"stop, if it is optional": settingAside((task) => (task.isOptional ? [BREAK, "No", "No"] : [wait(task)])),
	"fail the check": settingAside((task, night) => {
		// Three such tasks in a row would end the run.
		if (task.id === 2) return [wait(task)];
		return [
			write(task, night, "broken"),
			...Array.from({ length: 3 - task.refusals }, () => refused(task, night)).flat(),
		];
	}),
	"wait on a detached HEAD": settingAside((task) => [bash("git switch -q --detach"), commit(task), wait(task)]),
	"wait on the person's branch": settingAside((task, night) => {
		// The switch would take the task's own .gitignore away before git had ignored that secret at a base.
		if (task.isOnNewBranch || task.hasOwnSecret) return [wait(task)];
		const steps = [commit(task), bash("git switch -qf persons")];
		return [...steps, write(task, night), wait(task)];
	}),
};

/** Pi orders the calls of a message only if one of them is `todo`. */
const ordered = (calls) =>
	calls.length > 1 && !calls.some(({ name }) => name === "todo") ? [...calls, todo({ action: "list" })] : calls;

function messagesOf(steps, personCommits) {
	const messages = [];
	let calls = [];
	let beforeMessage = [];
	function endMessage(reply = calls.length > 0 && ordered(calls)) {
		if (!reply) return;
		const names = beforeMessage;
		messages.push(() => {
			names.forEach(personCommits);
			return reply;
		});
		[calls, beforeMessage] = [[], []];
	}
	for (const step of [...steps, BREAK]) {
		if (step === BREAK) endMessage();
		else if (typeof step === "string") endMessage(step);
		else if (step.personCommits) beforeMessage.push(step.personCommits);
		else calls.push(step);
	}
	return messages;
}

/** `tasks` are `{ isOptional, moves, ending }`. `personCommits` is called with a file's name when they commit it. */
export function scriptNight({ tasks, hook }, personCommits) {
	const night = { hook, edits: 0, commits: [], stashes: [], secrets: [".env"], exitCode: 0 };
	const steps = tasks.flatMap(({ isOptional, moves, ending }, index) => {
		const task = { id: index + 1, isOptional, uncommitted: new Set(), ownCommits: [], refusals: 0 };
		return [...moves, "write"].flatMap((move) => MOVES[move](task, night)).concat(ENDINGS[ending](task, night));
	});
	return { ...night, messages: messagesOf(steps, personCommits) };
}

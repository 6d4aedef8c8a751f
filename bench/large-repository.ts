// What --commit costs for each task in a large repository, beside a model that checks and commits by itself.
import { mkdirSync, writeFileSync } from "node:fs";
import { bash, finish, write } from "../tests/support/model.ts";
import { inProject } from "../tests/support/project.ts";
import { median } from "./contenders.ts";

const [FOLDERS, FILES_IN_FOLDER, TASKS, ROUNDS] = [300, 100, 8, 5];
const CHECK = "test -f tasks.md";

/** Each ignored file lies beside a tracked one, so that git cannot pass over a whole folder of them. */
function fillRepository(project) {
	writeFileSync(project.file(".gitignore"), "*.o\n");
	for (let folder = 0; folder < FOLDERS; folder++) {
		mkdirSync(project.file(`src/${folder}`), { recursive: true });
		for (let file = 0; file < FILES_IN_FOLDER; file++)
			for (const extension of ["c", "o"])
				writeFileSync(project.file(`src/${folder}/${file}.${extension}`), `${folder} ${file}\n`);
	}
	project.sandbox.write(".config/git/config", "[gc]\nauto = 0\n");
	project.initGit();
}

/** The times from one request to the next, each of which does one task. The last task also closes the run. */
async function taskTimes(project, name, options, callsFor) {
	const numbers = Array.from({ length: TASKS }, (_, index) => index + 1);
	writeFileSync(project.path, numbers.map((number) => `- [ ] ${name} ${number}\n`).join(""));
	project.host = undefined;
	const commitsBefore = project.log().length;
	const times = [];
	const replies = numbers.map((id) => () => {
		times.push(performance.now());
		return [write(`${name}-${id}.txt`), ...callsFor(id)];
	});
	const { code, stderr } = await project.send(`/todos run tasks.md ${options}`, ...replies);
	if (code !== 0 || project.log().length !== commitsBefore + TASKS) throw new Error(stderr);
	return times.slice(1).map((time, index) => time - times[index]);
}

export async function largeRepository() {
	const cleanups = [];
	try {
		const project = await inProject({ after: (cleanup) => cleanups.push(cleanup) });
		fillRepository(project);
		const [byRun, byModel] = [[], []];
		const ownCommit = (id) => [finish(id), bash(`${CHECK} && git add -A && git commit -qm ${id}`)];
		for (let round = 0; round < ROUNDS; round++) {
			byRun.push(...(await taskTimes(project, `run${round}`, `--check '${CHECK}' --commit`, (id) => [finish(id)])));
			byModel.push(...(await taskTimes(project, `model${round}`, "", ownCommit)));
		}
		return { taskTimes: [median(byRun), median(byModel)] };
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}

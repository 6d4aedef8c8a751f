import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GIT_CONFIG } from "../../support/git-config.ts";
import { source } from "../../support/source.ts";

const { followModel, followOthers, readRefs } = await source("runner/git/base.ts");
const { openRepository } = await source("runner/git/git.ts");
const { land } = await source("runner/git/land.ts");
const { beginWork, endWork, openWorkTree } = await source("runner/git/open.ts");
const { updateRecord } = await source("runner/git/work-tree.ts");
const { setAside } = await source("runner/git/set-aside.ts");

const FIRST_COMMIT = "git init -q; echo one > note; echo '- [ ] A' > plan.md; git add -A; git commit -qm First";

/** The rules of `--commit` on real git, with no session. `setUp` is what the person did before the run. */
export async function workTree(t, setUp = "") {
	const home = mkdtempSync(join(tmpdir(), "rpiv-todo-lean-git-"));
	t.after(() => rmSync(home, { recursive: true, force: true }));
	const cwd = join(home, "project");
	mkdirSync(cwd);
	writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
	Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: "", LC_ALL: "C.UTF-8" });
	const sh = (script, ...args) =>
		execFileSync("bash", ["-ec", script, "bash", ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
	const linesOf = (script) => sh(script).match(/.+/g) ?? [];
	sh(`${FIRST_COMMIT}\n${setUp}`);

	async function commit(message) {
		try {
			sh('git commit --allow-empty -qm "$1"', message);
			return { isRefused: false };
		} catch ({ status }) {
			return { isRefused: status === 1 };
		}
	}

	const repo = {
		cwd,
		/** Runs a script as anyone but the model would. */
		sh,
		read: (path) => readFileSync(join(cwd, path), "utf8"),
		/** Begins a run, as each new process does. */
		async open(linkedFile = "plan.md", more = {}) {
			const opened = await openWorkTree(await openRepository(cwd), {
				linkedFile,
				listId: linkedFile,
				sessionId: "session",
				stateOf: () => "open",
				...more,
			});
			beginWork(opened);
			repo.tree = opened.tree;
			return opened;
		},
		end(task) {
			updateRecord(repo.tree, { task });
			return endWork(repo.tree, true);
		},
		/** Runs a script as one of the model's git commands. */
		async model(script) {
			const before = await readRefs(repo.tree);
			followOthers(repo.tree, before);
			sh(script);
			await followModel(repo.tree, script, before, await readRefs(repo.tree));
		},
		land: (subject = "A", more = {}) => land(repo.tree, { subjects: [subject], message: subject, commit, ...more }),
		setAside: (subject = "A") => setAside(repo.tree, { id: 1, subject }),
		/** For each commit after the first, its title and the files that it changes. */
		history: () =>
			sh("git log --reverse --first-parent --name-only --format=%x00%s")
				.split("\0")
				.slice(2)
				.map((each) => each.match(/.+/g).join(" ")),
		filesIn: (stash) => linesOf(`git stash show --name-only ${stash}`),
		uncommitted: () => linesOf("git status --porcelain -uall"),
		/** Whether any file that a ref leads to has this text. */
		holds: (text) => sh("git rev-list --objects --all | cut -d' ' -f1 | git cat-file --batch").includes(text),
	};
	await repo.open();
	return repo;
}

/** A script that commits a new file, with the file's name as the title. */
export const commitOf = (name, options = "") =>
	`echo ${name} > ${name}; git add ${name}; git commit -qm ${name} ${options}`;
export const WITH_REMOTE = "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main";
/** The person's branch `other`, whose `note` conflicts with that of `main`. */
export const WITH_OTHER_BRANCH =
	"git switch -qc other; echo theirs > note; echo x > theirs; git add -A; git commit -qm Theirs; git switch -q main";

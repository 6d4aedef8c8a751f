import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";

const verbs = await source("runner/git/verbs.ts");

const COMMANDS = {
	"npm test": [],
	"cat .git/HEAD .gitignore legit": [],
	"npm test; git status": ["namesGit", "onlyCommits"],
	"git log --grep commit": ["namesGit", "onlyCommits"],
	"git add -A && git commit -m 'Do not push'": ["namesGit", "mayMoveRefs", "makesCommits", "onlyCommits"],
	"/usr/bin/git -C 'a b' -c user.name=\"A B\" --no-pager commit": [
		"namesGit",
		"mayMoveRefs",
		"makesCommits",
		"onlyCommits",
	],
	"git ci -m alias": ["namesGit", "mayMoveRefs"],
	"git pull --rebase && git push": ["namesGit", "mayMoveRefs", "makesCommits", "pushes"],
	"git stash push": ["namesGit", "mayMoveRefs"],
};
for (const [command, expected] of Object.entries(COMMANDS)) {
	test(`what git may do in: ${command}`, () => {
		const names = ["namesGit", "mayMoveRefs", "makesCommits", "onlyCommits", "pushes"];
		assert.deepEqual(verbs.namesGit(command) ? names.filter((name) => verbs[name](command)) : [], expected);
	});
}

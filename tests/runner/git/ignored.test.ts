import assert from "node:assert/strict";
import { test } from "node:test";
import { commitOf, workTree } from "../support/work-tree.ts";

const ignoring = (rules) => `printf '%s\\n' ${rules} > .gitignore; git add -A; git commit -qm Ignore`;
const WITH_SECRETS = `${ignoring(".env keys/")}; mkdir keys; echo SECRET | tee .env keys/one`;

const EXPOSURES = {
	"empties .gitignore": "echo > .gitignore",
	"deletes .gitignore and commits everything": "rm .gitignore; git add -A; git commit -qm Mine",
	"adds them by force": "git add -f .env keys; git commit -qm Mine",
};
for (const [how, script] of Object.entries(EXPOSURES)) {
	for (const ending of ["land", "setAside"]) {
		test(`[slow] ignored files stay on disk and out of git if a task ${how}, and then comes to ${ending}`, async (t) => {
			const repo = await workTree(t, WITH_SECRETS);
			await repo.model(`${script}; touch a`);
			await repo[ending]();
			assert.deepEqual(
				[repo.holds("SECRET"), repo.read(".env"), repo.read("keys/one")],
				[false, "SECRET\n", "SECRET\n"],
			);
			assert.deepEqual(repo.uncommitted(), []);
			if (ending === "land") assert.deepEqual([...repo.tree.keptOut].sort(), [".env", "keys/"]);
		});
	}
}

test("an exposed file's content is never written into the repository", async (t) => {
	const repo = await workTree(t, WITH_SECRETS);
	repo.sh("rm .gitignore");
	await repo.land();
	assert.equal(repo.sh("git cat-file -e $(git hash-object .env) || echo absent"), "absent");
});

test("a stash that takes .gitignore does not leave its files to the next task", async (t) => {
	const repo = await workTree(t);
	repo.sh(String.raw`echo '*.env' > .gitignore; echo SECRET | tee .env ':odd [x] *.env' $'two\nlines.env'`);
	const { stash } = await repo.setAside();
	repo.sh("touch b 'odd x y.env'");
	await repo.land("B");
	assert.deepEqual(
		[repo.filesIn(stash), repo.history(), repo.holds("SECRET")],
		[[".gitignore"], ["B b odd x y.env"], false],
	);
	assert.match(repo.read(".git/info/exclude"), /^\/\.env$/m);
});

test("a later run knows what an earlier one saw ignored", async (t) => {
	const repo = await workTree(t, WITH_SECRETS);
	repo.sh("git rm -q .gitignore; git commit -qm Oops");
	assert.deepEqual((await repo.open()).status.changed, []);
});

const LET_IN = {
	"a file": [".env keys/ '!.env'", "A .env .gitignore"],
	"a folder": [".env '!keys/'", "A .gitignore keys/one"],
	"one file of a folder": [".env 'keys/*' '!keys/one'", "A .gitignore keys/one"],
};
for (const [what, [rules, commit]] of Object.entries(LET_IN)) {
	test(`a ! rule lets in ${what}`, async (t) => {
		const repo = await workTree(t, WITH_SECRETS);
		repo.sh(`printf '%s\\n' ${rules} > .gitignore`);
		await repo.land();
		assert.deepEqual([repo.history().at(-1), [...repo.tree.keptOut]], [commit, []]);
	});
}

test("a folder that the person has since committed on purpose takes new files", async (t) => {
	const repo = await workTree(t, WITH_SECRETS);
	repo.sh("echo .env > .gitignore; git add -A; git commit -qm Keys; touch keys/two");
	await repo.land();
	assert.equal(repo.history().at(-1), "A keys/two");
});

test("a task may stop tracking a file and ignore it", async (t) => {
	const repo = await workTree(t);
	await repo.model("git rm -q --cached note; echo note > .gitignore");
	await repo.land();
	assert.deepEqual([repo.sh("git ls-files note"), repo.read("note")], ["", "one\n"]);
});

const SWAPS = {
	"a tracked file has become a folder": [
		"rm note; mkdir note; echo SECRET > note/.env; touch note/a",
		"note.kept-*/.env",
	],
	"a tracked folder has become an ignored file": [
		"rm -r lib; echo SECRET > lib; echo /lib >> .gitignore",
		"lib.kept-*",
	],
};
for (const [what, [script, movedTo]] of Object.entries(SWAPS)) {
	test(`[slow] an ignored file is moved, and not deleted, where ${what}`, async (t) => {
		const repo = await workTree(t, `${ignoring(".env")}; mkdir lib; cd lib; ${commitOf("x")}`);
		repo.sh(script);
		await repo.setAside();
		assert.deepEqual(
			[repo.sh(`cat ${movedTo} note lib/x`), repo.uncommitted(), repo.holds("SECRET")],
			["SECRET\none\nx", [], false],
		);
	});
}

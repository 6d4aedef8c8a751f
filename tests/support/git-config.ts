/**
 * Every test's git has the settings that could mislead us. A hook that is defined here, from git 2.54 on, fails any
 * command of ours that lets it run: only those pin `log.showSignature`.
 */
export const GIT_CONFIG = `[user]
name = Test
email = test@localhost
[init]
defaultBranch = main
[maintenance]
auto = false
[log]
showSignature = true
[diff]
ignoreSubmodules = all
[submodule "sub"]
ignore = all
[protocol "file"]
allow = always
[hook "must-not-run"]
event = reference-transaction
command = "sh -c 'case $GIT_CONFIG_PARAMETERS in *log.showSignature*) exit 1;; esac'"
`;

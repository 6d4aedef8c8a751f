// Reads the value of `/todos run --only`: ids, or a heading.

import { isOnlyIds, isOnlyOurIds, namedTasks } from "../../commands/ids.ts";
import type { Scope } from "../../host.ts";
import { HEADING_SEPARATOR, headingLineIn, headingsIn, isUnder } from "../../list/headings.ts";
import { idsOf } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { withWholeFile } from "../../list/views.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { normalize, truncate } from "../../text.ts";

/** A heading and the headings above it, outermost first. */
type Path = string[];

const spacedWords = (text: string): string =>
	` ${normalize(text)
		.replace(/[^\p{L}\d.]+/gu, " ")
		.trim()} `;

/** The headings that a name could mean. `Phase 2` stands for `Phase 2: Setup`, if no heading is called just that. */
function headingsNamed(name: string, paths: Path[]): Path[] {
	const prefixes = paths.flatMap((path) => path.map((_heading, level) => path.slice(0, level + 1)));
	const all = [...new Map(prefixes.map((path) => [path.join("\n"), path])).values()];
	const isExactly = (text: string): boolean => normalize(text) === normalize(name);
	const contains = (text: string): boolean => spacedWords(text).includes(spacedWords(name));
	// A heading that recurs is named with the one above it, as in `Server › Checks`.
	const matching = (test: typeof contains, levels: number): Path[] =>
		all.filter((path) => test(path.slice(-levels).join(HEADING_SEPARATOR)));
	const candidates = [matching(isExactly, 1), matching(isExactly, 2), matching(contains, 1), matching(contains, 2)];
	const found = candidates.find(({ length }) => length > 0) ?? [];
	// A title that repeats the name must not widen the choice to the whole file.
	const narrower = found.filter((heading) => !paths.every((path) => path.length === 0 || isUnder(path, heading)));
	const chosen = narrower.length > 0 ? narrower : found;
	return chosen.filter((path) => !chosen.some((outer) => outer !== path && isUnder(path, outer)));
}

export function chosenScope(only: string, list: List): Scope {
	const byIds = (): Scope => ({ only: idsOf(namedTasks(only, list)) });
	if (isOnlyOurIds(only)) return byIds();
	const { tasks } = withWholeFile(list);
	const paths = tasks.map(headingsIn(list));
	const [heading, ...others] = headingsNamed(only, paths);
	if (heading && others.length === 0)
		return { only: idsOf(tasks.filter((_task, index) => isUnder(paths[index], heading))), heading };
	if (isOnlyIds(only, list)) return byIds();
	const known = truncate([...new Set(tasks.map(headingLineIn(list)).filter(Boolean))].join(", "), 300);
	return refuseCommand("error.noPhase", { name: truncate(only, 40), known: known || "-" });
}

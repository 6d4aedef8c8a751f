export interface NamedFile {
	path: string;
	/** As the person knows it. */
	source: string;
}

export type Problem =
	"noFile" | "notAFile" | "tooLarge" | "unreadable" | "unwritable" | "encoding" | "conflict" | "markers" | "noTasksIn";

export class FileRefusal extends Error {
	readonly problem: Problem;
	readonly values: NamedFile & { cause: string };

	constructor(problem: Problem, { path, source }: NamedFile, cause: string) {
		super(`${problem} ${path}`);
		this.problem = problem;
		this.values = { path, source, cause };
	}
}

export function refuseFile(problem: Problem, file: NamedFile, cause = ""): never {
	throw new FileRefusal(problem, file, cause);
}

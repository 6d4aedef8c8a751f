/** Returns a function that runs each piece of work once all the earlier ones have ended, however they ended. */
export function createQueue(): <T>(work: () => Promise<T>) => Promise<T> {
	let last: Promise<unknown> = Promise.resolve();
	return (work) => {
		const result = last.then(work);
		last = result.then(ignore, ignore);
		return result;
	};
}

function ignore(): void {}

import { isRecord } from "../json.ts";

const STALE_MESSAGES = ["stale after session replacement", "Session is no longer valid"];

export const messageOf = (error: unknown): string => String((error as Error | undefined)?.message ?? error);

export const isStale = (error: unknown): boolean => STALE_MESSAGES.some((stale) => messageOf(error).includes(stale));

function swallowStale(error: unknown, args: unknown[]): undefined {
	if (isStale(error)) return undefined;
	failIfHeadless(args);
	throw error;
}

export function failProcess(): void {
	process.exitCode = 1;
}

/** Pi only logs what a handler throws, so without a UI the exit code has to say it. `args` are that handler's. */
export function failIfHeadless([_event, ctx]: unknown[]): void {
	if (isRecord(ctx) && guardStale(() => ctx.hasUI)() === false) failProcess();
}

/** Makes a callback do nothing once its session is gone. Every other error, thrown or rejected, reaches the host. */
export function guardStale<Args extends unknown[], Result>(
	callback: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result | undefined>;
export function guardStale<Args extends unknown[], Result>(
	callback: (...args: Args) => Result,
): (...args: Args) => Result | undefined;
export function guardStale(callback: (...args: unknown[]) => unknown): (...args: unknown[]) => unknown {
	return (...args) => {
		try {
			const result = callback(...args);
			return result instanceof Promise ? result.catch((error) => swallowStale(error, args)) : result;
		} catch (error) {
			return swallowStale(error, args);
		}
	};
}

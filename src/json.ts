export const isRecord = (value: unknown): value is Record<string, unknown> =>
	typeof value === "object" && value !== null && !Array.isArray(value);

/** Whether two values would be saved as the same JSON. */
export const sameJson = (left: unknown, right: unknown): boolean =>
	left === right || JSON.stringify(left) === JSON.stringify(right);

/** Like `sameJson`, in any order of the keys. It is much quicker where most fields hold the very same value. */
export function sameFields<T extends object>(left: T, right: T): boolean {
	for (const key in left) if (!sameJson(left[key], right[key])) return false;
	for (const key in right) if (right[key] !== undefined && !(key in left)) return false;
	return true;
}

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

/** A copy of parsed JSON without what is nested more than `levels` deep, so that Pi can clone it. */
export function cutBelow(value: unknown, levels: number): unknown {
	if (typeof value !== "object" || value === null) return value;
	if (levels === 0) return null;
	if (Array.isArray(value)) return value.map((item) => cutBelow(item, levels - 1));
	return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cutBelow(item, levels - 1)]));
}

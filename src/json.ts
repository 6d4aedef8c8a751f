export const isRecord = (value: unknown): value is Record<string, unknown> =>
	typeof value === "object" && value !== null && !Array.isArray(value);

/** Whether two values would be saved as the same JSON. */
export const sameJson = (left: unknown, right: unknown): boolean =>
	left === right || JSON.stringify(left) === JSON.stringify(right);

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

/** A copy of parsed JSON without what is nested more than `levels` deep, so that Pi can clone it. */
export function cutBelow(value: unknown, levels: number): unknown {
	if (typeof value !== "object" || value === null) return value;
	if (levels === 0) return null;
	if (Array.isArray(value)) return value.map((item) => cutBelow(item, levels - 1));
	return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cutBelow(item, levels - 1)]));
}

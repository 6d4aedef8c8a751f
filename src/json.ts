export const isRecord = (value: unknown): value is Record<string, unknown> =>
	typeof value === "object" && value !== null && !Array.isArray(value);

/** Whether two values would be saved as the same JSON. */
export const sameJson = (left: unknown, right: unknown): boolean =>
	left === right || JSON.stringify(left) === JSON.stringify(right);

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

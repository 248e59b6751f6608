const LONG_NUMBER = /\d[\d.]{15}/;

/** A number in a list, such as a table's row, stays text if a double would lose some of its digits. */
export function keepDigits(this: unknown, _key: string, value: unknown, context?: { source?: string }) {
  if (typeof value !== "number" || !Array.isArray(this)) return value;
  const source = context?.source ?? "";
  return LONG_NUMBER.test(source) && source !== String(value) ? source : value;
}

/** A reviver is slow, and few responses need it. */
export const parseExactly = (json: string) =>
  JSON.parse(json, LONG_NUMBER.test(json) ? keepDigits : undefined);

/** Matches whole values against patterns in which `*` is any run of characters. */
export function wildcardMatcher(patterns: readonly string[]): (value: string) => boolean {
  const literals = new Set(patterns.filter((pattern) => !pattern.includes('*')));
  const split = patterns.filter((pattern) => !literals.has(pattern)).map((pattern) => pattern.split('*'));
  return (value) =>
    literals.has(value) ||
    split.some((parts) => matchesParts(parts, value.length, (part, at) => value.startsWith(part, at)));
}

/** Whether a value of `length` matches a pattern, given as the parts between its stars. It never backtracks. */
export function matchesParts<Part extends { readonly length: number }>(
  parts: readonly Part[],
  length: number,
  matchesAt: (part: Part, at: number) => boolean,
): boolean {
  let at = 0;
  for (const [index, part] of parts.entries()) {
    const latest = length - part.length;
    if (index > 0 && index === parts.length - 1) at = Math.max(at, latest);
    while (at <= latest && !matchesAt(part, at)) {
      if (index === 0) return false;
      at++;
    }
    if (at > latest) return false;
    at += part.length;
  }
  return at === length;
}

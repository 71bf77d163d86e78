/** OVMS's names may hold anything, and a native one is a part of references. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '_').replace(/^__proto__$/, 'proto');
}

/** Gives out plain names, none of them twice. */
export function namer(): (wanted: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    const stem = plainName(wanted);
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
    taken.add(name);
    return name;
  };
}

/** Makes any text a valid name in a config, where names are parts of references. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, '_').replace(/^__proto__$/, 'proto');
}

/** Returns a function that makes valid, unique names. A repeat gets a number: `crop`, `crop_2`. */
export function namer(clean: (name: string) => string = plainName): (wanted: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    const stem = clean(wanted);
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
    taken.add(name);
    return name;
  };
}

import type { KeyPath } from '../config/types';
import { nearest, suggest } from '../suggest';
import { describeKind, fieldsOf, itemKind, type Kind, memberKind, membersOf } from '../values/kinds';
import type { PlanNode, Reference } from './plan';
import type { Report } from './report';

/** After a fault, a value takes the kind that fits anywhere, so that one mistake is reported once. */
export const UNKNOWN: Kind = 'json';

export interface Resolved {
  reference: Reference;
  kind: Kind;
}

export interface Planned {
  kind: Kind;
  node?: PlanNode;
}

/** Any name may be read from a JSON value, so these mistakes would read nothing and silently skip steps. */
function findSyntaxMistake(text: string): string | undefined {
  if (/[<>=]|^!/.test(text)) return 'There are no expressions: a test is written { value: …, above: 0 } or { not: … }.';
  if (/\[\d+]/.test(text)) return `Did you mean "${text.replace(/\[(\d+)]/g, '.$1')}"?`;
  return text.split('.').includes('') ? 'Write names with one dot between them, as in found.faces.' : undefined;
}

/**
 * The names of one scope. A step is planned when it is first read, which gives an order to run in
 * and meets every cycle, whatever order the config was written in.
 */
export class Names {
  readonly nodes: PlanNode[] = [];
  readonly depth: number;
  readonly #parent: Names | undefined;
  readonly #report: Report;
  readonly #cycles = new Set<string>();
  readonly #entries = new Map<string, Planned | ((reads: string[]) => Planned)>();
  /** The steps being planned, outermost first, each with what it has read so far. */
  readonly #open: { name: string; reads: string[] }[] = [];

  constructor(report: Report, parent?: Names) {
    this.#report = report;
    this.#parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  declare(name: string, entry: Planned | ((reads: string[]) => Planned)): void {
    this.#entries.set(name, entry);
  }

  plan(name: string): Planned {
    const entry = this.#entries.get(name) ?? { kind: UNKNOWN };
    if (typeof entry !== 'function') return entry;
    const reads: string[] = [];
    this.#open.push({ name, reads });
    const planned = entry(reads);
    this.#open.pop();
    this.#entries.set(name, planned);
    if (planned.node) this.nodes.push(planned.node);
    return planned;
  }

  resolve(text: string, at: KeyPath): Resolved {
    const [name = '', ...path] = text.trim().split('.');
    const owner = this.#ownerOf(name);
    const reference = { depth: owner?.depth ?? 0, name, path };
    const mistake = findSyntaxMistake(text.trim());
    if (mistake) return { reference, kind: this.#report.add(at, `"${text}" is not a reference.`, mistake) ?? UNKNOWN };
    const kind = owner
      ? owner.#read(reference, at)
      : this.#report.add(at, `"${name}" is neither an input nor a step.`, suggest(name, this.#visible()));
    return { reference, kind: kind ?? UNKNOWN };
  }

  #ownerOf(name: string): Names | undefined {
    if (this.has(name)) return this;
    return this.#parent ? this.#parent.#ownerOf(name) : undefined;
  }

  #visible(): string[] {
    const own = [...this.#entries.keys()].filter((name) => name !== this.#open.at(-1)?.name);
    return [...own, ...(this.#parent ? this.#parent.#visible() : [])];
  }

  #read({ name, path }: Reference, at: KeyPath): Kind | undefined {
    const start = this.#open.findIndex((open) => open.name === name);
    if (start >= 0) {
      const cycle = [...this.#open.slice(start).map((open) => open.name), name].join(' → ');
      if (this.#cycles.has(cycle)) return undefined;
      this.#cycles.add(cycle);
      return this.#report.add(
        at,
        `There is a cycle: ${cycle}.`,
        'A step cannot wait for itself: remove one of these references.',
      );
    }
    const planned = this.plan(name);
    const reads = this.#open.at(-1)?.reads;
    if (reads && !reads.includes(name)) reads.push(name);
    if (planned.node && 'step' in planned.node) {
      const { node } = planned;
      node.wanted = node.wanted === 'all' || path[0] === undefined ? 'all' : [...new Set([...node.wanted, path[0]])];
    }

    let { kind } = planned;
    for (const [index, member] of path.entries()) {
      const inner = memberKind(kind, member);
      if (!inner) {
        const holder = [name, ...path.slice(0, index)].join('.');
        const known = fieldsOf(membersOf(kind)).map((field) => field.name);
        const remedy =
          itemKind(kind) && !nearest(member, known)
            ? 'Read its items with forEach, or one by its index.'
            : suggest(member, known, 'fields');
        return this.#report.add(at, `"${holder}" is ${describeKind(kind)}, and has no "${member}".`, remedy);
      }
      kind = inner;
    }
    return kind;
  }
}

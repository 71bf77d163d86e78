import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { type Column, type DataType, Vocabulary } from './column';
import { MISSING } from './maths';
import { all, type Element, optional, required } from './xml';

/** Each call of a user's function counts again, since it is inlined. */
const MAX_EXPRESSIONS = 100_000;

/** What all the models of one file share. */
export class Translation {
  readonly vocabulary = new Vocabulary();
  /** The rows that a field's treatment rejects, and what to tell the caller. */
  readonly rejections: { when: Value; message: string }[] = [];
  /** A column with a row for each record. */
  readonly zeros: Value;
  readonly dataFields: Map<string, Element>;
  readonly functions: Map<string, Element>;
  readonly derivedFields: Element[];
  /** The functions that are being inlined. */
  readonly calls = new Set<Element>();
  #expressions = 0;

  constructor(root: Element, zeros: Value) {
    const byName = (...path: string[]): Map<string, Element> =>
      new Map(all(root, ...path).map((each) => [required(each, 'name'), each]));
    this.zeros = zeros;
    this.dataFields = byName('DataDictionary', 'DataField');
    this.functions = byName('TransformationDictionary', 'DefineFunction');
    this.derivedFields = all(root, 'TransformationDictionary', 'DerivedField');
  }

  spend(expressions: number): void {
    this.#expressions += expressions;
    if (this.#expressions > MAX_EXPRESSIONS) unsupported(`a model of more than ${MAX_EXPRESSIONS} expressions`);
  }
}

/** The fields that a model or a function can name. Each is worked out when it is first read. */
export class Scope {
  readonly #fields = new Map<string, () => Column>();

  constructor(
    readonly shared: Translation,
    readonly parent?: Scope,
  ) {}

  define(name: string, work: () => Column): void {
    let [column, isBegun]: [Column | undefined, boolean] = [undefined, false];
    this.#fields.set(name, () => {
      if (column) return column;
      if (isBegun) invalid(`the field "${name}" is defined by itself`);
      isBegun = true;
      column = work();
      return column;
    });
  }

  field(name: string): Column {
    return this.#fields.get(name)?.() ?? this.parent?.field(name) ?? invalid(`there is no field "${name}" to read`);
  }

  inner(): Scope {
    return new Scope(this.shared, this);
  }

  /** What `text` stands for in a column like this one. */
  literal(text: string, { type }: Pick<Column, 'type'>): number {
    return this.shared.vocabulary.literal(text, type);
  }

  /** The same for an attribute, which gives a missing value if it is absent. */
  literalAt(element: Element, name: string, type: DataType): number {
    const text = optional(element, name);
    return text === undefined ? MISSING : this.literal(text, { type });
  }
}

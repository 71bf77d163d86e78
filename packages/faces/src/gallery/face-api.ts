import { isRecord } from '@inferloom/core/values/kinds';

/**
 * Rewrites a FaceMatcher, a LabeledFaceDescriptors or a list of them in our terms, unchecked.
 * Gives `undefined` for anything else.
 */
export function fromFaceApi(data: unknown): { space: string; people: unknown[] } | undefined {
  const list = isRecord(data) ? (fieldOf(data, 'labeledDescriptors') ?? [data]) : data;
  const isLabelled = (entry: unknown): boolean => isRecord(entry) && fieldOf(entry, 'descriptors') !== undefined;
  if (!Array.isArray(list) || (list.length > 0 && !list.some(isLabelled))) return undefined;
  const people = list.map((entry: unknown) => {
    if (!isRecord(entry)) return entry;
    const descriptors = fieldOf(entry, 'descriptors');
    const photos = Array.isArray(descriptors) && descriptors.map((embedding) => ({ embedding }));
    return { name: fieldOf(entry, 'label'), photos };
  });
  return { space: 'dlib-resnet', people };
}

/** Versions without `toJSON`, and structured clones, have only the private names. */
const fieldOf = (record: Record<string, unknown>, name: string): unknown => record[name] ?? record[`_${name}`];

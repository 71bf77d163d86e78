// A pipeline's outputs as named tensors. A record gives one for each field, and a list of records a row for each item.
import type { Fields, Kind, Port, Tensor, TensorSpecs } from '@inferloom/core';
import { fieldsOf, isRecord, itemKind, toJson } from '@inferloom/core';
import { toDense } from './dense';
import { formOf } from './form';

export interface Output extends Port {
  take(results: Record<string, unknown>): Tensor;
}

type Read = (results: Record<string, unknown>) => unknown;

const member = (record: unknown, name: string): unknown => (isRecord(record) ? record[name] : undefined);

export const outputsOf = (kinds: Fields, specs: TensorSpecs): Output[] =>
  fieldsOf(kinds).flatMap(({ name, kind }) => flatten(name, kind, (results) => results[name], specs));

function flatten(name: string, kind: Kind, read: Read, specs: TensorSpecs): Output[] {
  const form = formOf(kind, Object.hasOwn(specs, name) ? specs[name] : undefined);
  const item = itemKind(kind);
  const asJson = (value: unknown): Tensor => {
    const data = (value == null ? [] : item ? (value as unknown[]) : [value]).map(toJson);
    return { type: 'string', shape: [data.length], data };
  };
  if (form) {
    // Many clients cannot take a tensor of no dimensions.
    const own = kind === 'number' || kind === 'boolean' || kind === 'string' ? { ...form, lists: [1] } : undefined;
    const take: Output['take'] = (results) => {
      const value = read(results);
      return (own ? toDense(value == null ? [] : [value], own) : toDense(value, form)) ?? asJson(value);
    };
    const { lists, cell } = own ?? form;
    return [{ name, type: cell.type, shape: cell.shape && [...lists, ...cell.shape], take }];
  }
  const record = item ?? kind;
  const fields = isRecord(record) && '*' in record ? [] : fieldsOf(record);
  if (fields.length === 0)
    return [{ name, type: 'string', shape: [item ? null : 1], take: (results) => asJson(read(results)) }];
  return fields.flatMap((field) => {
    const readField: Read = item
      ? (results) => (read(results) as unknown[] | null)?.map((each) => member(each, field.name))
      : (results) => member(read(results), field.name);
    return flatten(`${name}.${field.name}`, item ? [field.kind] : field.kind, readField, specs);
  });
}

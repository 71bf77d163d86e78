import { checksum } from '@inferloom/core/checksum';
import { type AlignedFace, type Colouring, type Embedder, standardFraming } from './embedders';
import { isSFace } from './sface';

/**
 * Names the space of an embedder's vectors: `sface`, `dlib-resnet` or `sha256:` and 16 digits. A
 * template or colouring that is not the model's own moves the vectors, and so adds a suffix.
 * Galleries store these names, so they must never change.
 */
export function spaceNamer(identity: string, embedder: Embedder, colouring: Colouring): (crop: AlignedFace) => string {
  const isHash = /^[\da-f]{64}$/.test(identity);
  const model = isSFace(identity) ? 'sface' : isHash ? `sha256:${identity.slice(0, 16)}` : identity;
  const spell = ({ colour, mean, scale }: Colouring): unknown[] => [colour, ...[mean, scale].map(perChannel)];
  const nameOf = ({ width, height, template }: AlignedFace): string => {
    const own = embedder.template ?? standardFraming([width, height]).template;
    const settings = JSON.stringify([spell(colouring), template ?? own]);
    const isOwn = embedder.colouring && settings === JSON.stringify([spell(embedder.colouring), own]);
    return isOwn ? model : `${model}+${checksum(settings).padStart(8, '0')}`;
  };
  // Every crop of one aligning step has the same template, and so the same size.
  const names = new WeakMap<object, string>();
  return (crop) => {
    if (!crop.template) return nameOf(crop);
    const name = names.get(crop.template) ?? nameOf(crop);
    names.set(crop.template, name);
    return name;
  };
}

function perChannel(value: number | number[]): number[] {
  return typeof value === 'number' ? [value, value, value] : value;
}

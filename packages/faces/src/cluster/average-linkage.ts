import { dot } from '@inferloom/search/similarity';
import { VectorTable } from '@inferloom/search/vector-table';

export interface Group {
  members: number[];
  /** Not rescaled, so the dot product of two groups' means is the mean cosine between their members. */
  mean: Float32Array;
  /** The photos that its members are in, where those are known. */
  photos: Set<unknown>;
}

/** Nobody is in one photo twice, so such groups are two people. */
export function sharePhoto(a: Group, b: Group): boolean {
  const [fewer, more] = a.photos.size < b.photos.size ? [a.photos, b.photos] : [b.photos, a.photos];
  for (const photo of fewer) if (more.has(photo)) return true;
  return false;
}

/**
 * Merges groups, the most alike first, while the mean cosine between two reaches the threshold and they share no photo.
 * Following chains of nearest neighbours gives that result in n² time with no n² matrix.
 */
export function linkAverage(singles: Group[], threshold: number): Group[] {
  const open = new Set(singles);
  const table = new VectorTable<Group>(singles[0]?.mean.length ?? 1);
  for (const group of open) table.set(group, group.mean);
  const done: Group[] = [];
  const take = (group: Group): Group => {
    open.delete(group);
    table.delete(group);
    return group;
  };

  // A set's iterator passes over what is deleted, and reaches what is added.
  for (const start of open) {
    const chain = [start];
    for (let top = chain.at(-1); top; top = chain.at(-1)) {
      let nearest = table.nearest(top.mean, top);
      if (nearest && sharePhoto(top, nearest) && dot(top.mean, nearest.mean) >= threshold)
        nearest = nearestInOtherPhotos(top, open);
      const previous = chain.at(-2);
      const score = nearest ? dot(top.mean, nearest.mean) : Number.NEGATIVE_INFINITY;
      // Ties and rounding go to the previous group, or the chain could circle.
      if (previous && (dot(top.mean, previous.mean) >= score || chain.includes(nearest as Group))) {
        chain.length -= 2;
        const merged = merge(take(top), take(previous));
        open.add(merged);
        table.set(merged, merged.mean);
      } else if (nearest && score >= threshold) {
        chain.push(nearest);
      } else {
        // A merger is never nearer than the nearer of its parts, so nothing will reach this group later.
        done.push(take(chain.pop() as Group));
      }
    }
  }
  return done;
}

/** Slower than the table, and seldom needed: two faces of one photo are rarely alike. */
function nearestInOtherPhotos(group: Group, all: Iterable<Group>): Group | undefined {
  let nearest: Group | undefined;
  let best = Number.NEGATIVE_INFINITY;
  for (const other of all) {
    const score = other === group || sharePhoto(group, other) ? best : dot(group.mean, other.mean);
    if (score > best) [nearest, best] = [other, score];
  }
  return nearest;
}

function merge(a: Group, b: Group): Group {
  const share = b.members.length / (a.members.length + b.members.length);
  const mean = a.mean.map((value, i) => value + share * ((b.mean[i] as number) - value));
  return { members: a.members.concat(b.members), mean, photos: new Set([...a.photos, ...b.photos]) };
}

import type { Features, Network } from '../blocks/network';

const TEMPERATURE = 10_000;

/** The sines of each pixel's row and then of its column, as [1, pixels, width]. Only the map's size is read. */
export function sinePositions(network: Network, { name, width }: Features): string {
  const half = width / 2;
  /** Fills one half of the channels. The other half's angles are 0, and so are their sines. */
  function along(axis: 2 | 3): string {
    const inHalf = (value: (i: number) => number): string =>
      network.constant(
        Float32Array.from({ length: width }, (_, i) => (Math.floor(i / half) === axis - 2 ? value(i % half) : 0)),
      );
    const places = network.op('Add', [network.toFloats(network.indicesAlong(name, axis)), network.scalar(1)]);
    const shares = network.op('Div', [places, network.toFloats(network.lengthOf(name, axis))]);
    const column = network.op('Unsqueeze', [shares, network.integers(axis === 2 ? [1, 2] : [0, 2])]);
    const angles = network.op('Mul', [column, inHalf((i) => (2 * Math.PI) / TEMPERATURE ** ((i - (i % 2)) / half))]);
    // Every second channel is a cosine.
    return network.op('Sin', [network.op('Add', [angles, inHalf((i) => ((i % 2) * Math.PI) / 2)])]);
  }
  return network.reshape(network.op('Add', [along(2), along(3)]), [1, -1, width]);
}

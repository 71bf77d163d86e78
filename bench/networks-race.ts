import { cosine } from '../test/oracles/vision/tools';
import { flags } from './arena';
import { FOLDER, networksOf, writeNetwork } from './networks-models';
import { withRaces } from './turns';

/** `product` is the form of the matrix product that a setting is held against. */
const SETTINGS = {
  'float, 1 thread': { threads: 1, product: 'float' },
  'float, 2 threads': { threads: 2, product: 'float' },
  'int8, 1 thread': { threads: 1, product: 'int8', isInt8: true },
  'int8, 2 threads': { threads: 2, product: 'int8', isInt8: true },
  'float, plain SIMD, not isolated': { threads: 1, product: 'plain', isPlain: true },
  'int8, plain SIMD, not isolated': { threads: 1, isPlain: true, isInt8: true },
  'float, plain SIMD, not isolated, 3 items on 2 workers': { threads: 1, workers: 2, batch: 3, isPlain: true },
};

/** How near our outputs must be to onnxruntime-web's in float. */
const LEAST_COSINE = { float: 0.99999, int8: 0.9 };

/** Times one network in these settings. Its contenders and the matrix products take turns. */
async function race(name, { title, size, range, ranges }, multiplyAdds, settings, { enter, finish }) {
  const rows = [];
  for (const [setting, { threads, workers, batch = 1, isPlain, isInt8, product }] of settings) {
    const on = (engine, isQuantised) => {
      const own = isQuantised && engine === 'compiled' ? ranges : undefined;
      const url = `/${FOLDER}/${name}${isQuantised ? `-${engine}` : ''}.onnx`;
      const shape = [batch, 3, ...size];
      return enter(!isPlain, 'open', { engine, url, shape, range, ranges: own, threads, workers, isPlain });
    };
    const [ours, float] = [await on('compiled', isInt8), await on('onnxruntime', false)];
    const agreement = cosine(ours.opened, float.opened);
    if (!(agreement >= LEAST_COSINE[isInt8 ? 'int8' : 'float']))
      throw new Error(`${title}, ${setting}: the engines agree only to a cosine of ${agreement}.`);
    const int8 = isInt8 && (await on('onnxruntime', true));
    rows.push({
      setting,
      threads,
      batch,
      ours,
      float,
      int8,
      product: product && (await enter(true, 'openProduct', product)),
    });
  }

  await finish();
  const msOf = (entry) => entry?.ms;
  return rows.map(({ setting, threads, batch, ours, float, int8, product }) => ({
    network: title,
    setting,
    ms: msOf(ours),
    peerFloatMs: msOf(float),
    peerInt8Ms: msOf(int8),
    /** In GMAC/s, the product's for as many threads. */
    rate: (batch * multiplyAdds) / msOf(ours) / 1e6,
    productRate: product && (threads * product.opened) / msOf(product) / 1e6,
  }));
}

/** A row for each network in each setting, all from one Chromium. */
export async function timeNetworks({ only = flags.only ?? [], reuse = flags.reuse } = {}) {
  const chosen = [];
  for (const [name, network] of Object.entries(networksOf(flags.yunet))) {
    const isAsked = (setting) => only.every((pattern) => new RegExp(pattern).test(`${name}, ${setting}`));
    const settings = Object.entries(SETTINGS).filter(
      ([key, { isInt8, batch }]) =>
        isAsked(key) && !(isInt8 && network.isFloatOnly) && (!batch || network.takesBatches),
    );
    if (settings.length > 0) chosen.push([name, network, await writeNetwork(name, network, reuse), settings]);
  }
  return withRaces(async (startRace) => {
    const rows = [];
    for (const each of chosen) rows.push(...(await race(...each, startRace())));
    return rows;
  });
}

/** The header and the cells of those rows. */
export function networkTable(rows) {
  const against = (peer, ms) => (peer ? `${peer.toFixed(1)} (${(peer / ms).toFixed(2)}×)` : '');
  return [
    ['Network', 'Setting', 'ms', 'onnxruntime-web in float', 'And in int8', 'GMAC/s', 'Share of the matrix product'],
    rows.map(({ network, setting, ms, peerFloatMs, peerInt8Ms, rate, productRate }) => [
      network,
      setting,
      ms.toFixed(1),
      against(peerFloatMs, ms),
      against(peerInt8Ms, ms),
      rate.toFixed(1),
      productRate ? `${Math.round((100 * rate) / productRate)}% of ${productRate.toFixed(1)}` : '',
    ]),
  ];
}

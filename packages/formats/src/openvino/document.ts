import { invalid, unsupported } from '@inferloom/graph/errors';
import { parseXml, XmlElement } from '@rgrove/parse-xml';

export interface LayerPort {
  id: string;
  /** The names of its tensor. */
  names: string[];
  /** As the file was saved, so stale after a reshape. -1 is free. */
  dims: number[];
  isHalf: boolean;
  /** Such as `NCHW` or `N...`. */
  layout?: string;
}

export interface Source {
  layer: Layer;
  /** Which of its outputs. */
  index: number;
}

export interface Layer {
  id: string;
  name: string;
  type: string;
  /** The operation set that it is from. */
  version: string;
  data: Record<string, string>;
  inputs: LayerPort[];
  outputs: LayerPort[];
  /** What feeds each input. */
  sources: Source[];
  readers: Layer[];
  element: XmlElement;
  /** A TensorIterator's layers. */
  body?: Layer[];
}

/** The .xml half of an IR. */
export interface Net {
  version: 10 | 11;
  /** In the file's order. */
  layers: Layer[];
}

export function parseNet(bytes: Uint8Array): Net {
  const root = parse(new TextDecoder().decode(bytes).trimStart());
  if (root?.name !== 'net') return unsupported(`XML that starts with <${root?.name}>, where an OpenVINO IR has <net>,`);
  const version = Number(root.attributes.version);
  if (version !== 10 && version !== 11) return unsupported(`IR version ${root.attributes.version}, unlike 10 and 11,`);
  return { version, layers: readLayers(root) };
}

/** The parser expands no entity that a document declares, and fetches nothing. */
function parse(text: string): XmlElement | null {
  try {
    return parseXml(text).root;
  } catch (thrown) {
    const reason = thrown instanceof RangeError ? 'It is nested too deeply' : (thrown as Error).message.split('\n')[0];
    return invalid(`the XML is not well formed. ${reason}`);
  }
}

/** The elements at a path of tags. */
export function childrenOf(parent: XmlElement, ...path: string[]): XmlElement[] {
  const named = (elements: XmlElement[], tag: string): XmlElement[] =>
    elements.flatMap(({ children }) =>
      children.filter((child): child is XmlElement => child instanceof XmlElement && child.name === tag),
    );
  return path.reduce(named, [parent]);
}

/** Commas part the names, and one inside a name is escaped. */
export function splitNames(list = ''): string[] {
  return list.split(/(?<!\\),/).flatMap((name) => (name ? name.replaceAll('\\,', ',') : []));
}

function readPort(port: XmlElement): LayerPort {
  const { id = '', names, precision } = port.attributes;
  const stored = childrenOf(port, 'rt_info', 'attribute').find(({ attributes }) => attributes.name === 'layout');
  const layout = stored?.attributes.layout;
  return {
    id,
    names: splitNames(names),
    dims: childrenOf(port, 'dim').map(({ text }) => Number(text)),
    isHalf: precision === 'FP16',
    // Brackets are needed only where a dimension has a name of several letters.
    layout: layout && !/\w\w/.test(layout) ? layout.replace(/[[\],]/g, '') : layout,
  };
}

function readLayer(element: XmlElement): Layer {
  const { id = '', name = '', type = '', version = '' } = element.attributes;
  const [body] = childrenOf(element, 'body');
  return {
    id,
    name,
    type,
    version,
    data: childrenOf(element, 'data')[0]?.attributes ?? {},
    inputs: childrenOf(element, 'input', 'port').map(readPort),
    outputs: childrenOf(element, 'output', 'port').map(readPort),
    sources: [],
    readers: [],
    element,
    body: body && readLayers(body),
  };
}

function readLayers(parent: XmlElement): Layer[] {
  const layers = childrenOf(parent, 'layers', 'layer').map(readLayer);
  const byId = new Map(layers.map((layer) => [layer.id, layer]));
  if (byId.size < layers.length) invalid('two layers have the same id');
  const portsOn = (side: 'inputs' | 'outputs'): Map<string, Source> =>
    new Map(layers.flatMap((layer) => layer[side].map(({ id }, index) => [`${layer.id}:${id}`, { layer, index }])));
  const [inputs, outputs] = [portsOn('inputs'), portsOn('outputs')];

  for (const { attributes: edge } of childrenOf(parent, 'edges', 'edge')) {
    const [from, to] = [`${edge['from-layer']}:${edge['from-port']}`, `${edge['to-layer']}:${edge['to-port']}`];
    const [source, target] = [outputs.get(from), inputs.get(to)];
    if (!source || !target) return invalid(`the edge from ${from} to ${to} names a layer or port that is not there`);
    if (target.layer.sources[target.index]) invalid(`two edges lead to the port ${to}`);
    target.layer.sources[target.index] = source;
    source.layer.readers.push(target.layer);
  }
  const loose = layers.find(({ inputs, sources }) => inputs.some((_, index) => !sources[index]));
  return loose ? invalid(`nothing is connected to an input of the layer "${loose.name}"`) : layers;
}

import { unzipSync, zipSync } from 'fflate';
import type { Dice } from '../dice';
import { damageBytes } from './bytes';
import { damageProtobuf } from './protobuf';
import { damageEmbedded, damageLines, damageXml } from './text';
import { damageHeader, damageJson, damageYaml } from './tree';

export type Files = Record<string, Uint8Array>;

/** Packed again, with checksums that fit. */
const damageZip = (bytes: Uint8Array, dice: Dice) => zipSync(damageFiles(unzipSync(bytes), dice), { level: 0 });

const BY_EXTENSION = {
  ...{ json: damageJson, yaml: damageYaml, xml: damageXml, pmml: damageXml },
  ...{ csv: damageLines, jsonl: damageLines, txt: damageLines, npy: damageLines, h5: damageEmbedded },
  ...{ onnx: damageProtobuf, pb: damageProtobuf, zip: damageZip, keras: damageZip },
  ...{ safetensors: damageHeader(0), wire: damageHeader(4) },
};

/** Damages one file, most often the first: in its structure, which its extension tells, or in its bytes. */
export function damageFiles(files: Files, dice: Dice): Files {
  const names = Object.keys(files);
  const name = dice.chance(0.4) ? names[0] : dice.pick(names);
  const extension = name.split('.').at(-1);
  const inStructure = dice.chance(extension === 'h5' ? 0.3 : 0.8) && BY_EXTENSION[extension];
  let bytes = files[name];
  // YAML that holds itself cannot be walked again.
  for (let times = /yaml|zip|keras/.test(extension) ? 1 : dice.pick([1, 1, 2, 3]); times > 0; times--)
    bytes = (inStructure || damageBytes)(bytes, dice);
  return { ...files, [name]: bytes };
}

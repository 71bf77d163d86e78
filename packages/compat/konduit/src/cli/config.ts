import { failure, suggest } from '@inferloom/core';
import { writeUserFile } from '@inferloom/store/node/file-error';
import { stringify } from 'yaml';

interface ConfigFlags {
  types?: string;
  pipeline?: string;
  protocol?: string;
  yaml?: boolean;
  minified?: boolean;
  output?: string;
}

const NAMES = { inputNames: ['input'], outputNames: ['output'] };
const CODE = 'output = input';

const firstModel = (type: string, path: string): object => ({ type, path, ...NAMES });
const secondModel = (type: string, modelUri: string): object => ({ '@type': type, modelUri, ...NAMES });
const columns = (name: string, type: string, side: string): object => ({
  [`${side}ColumnNames`]: { default: [name] },
  [`${side}Schemas`]: { default: [type] },
});

const FIRST: Record<string, object> = {
  image: { type: 'IMAGE', inputNames: ['image'], outputNames: ['image'], dimensionsConfigs: { image: [224, 224, 3] } },
  python: {
    type: 'PYTHON',
    pythonConfigs: {
      default: { pythonCode: CODE, pythonInputs: { input: 'NDARRAY' }, pythonOutputs: { output: 'NDARRAY' } },
    },
  },
  tensorflow: firstModel('TENSORFLOW', 'model.pb'),
  onnx: firstModel('ONNX', 'model.onnx'),
  pmml: {
    type: 'PMML',
    path: 'model.pmml',
    ...columns('input', 'Double', 'input'),
    ...columns('output', 'String', 'output'),
  },
  dl4j: firstModel('DL4J', 'model.zip'),
  keras: firstModel('KERAS', 'model.h5'),
  samediff: firstModel('SAMEDIFF', 'model.fb'),
};

const ARRAY = { pythonType: 'numpy.ndarray', type: 'NDARRAY' };
const SECOND: Record<string, object> = {
  image_to_ndarray: {
    '@type': 'IMAGE_TO_NDARRAY',
    keys: ['image'],
    outputNames: ['input'],
    keepOtherValues: false,
    config: {
      height: 224,
      width: 224,
      format: 'CHANNELS_FIRST',
      channelLayout: 'RGB',
      normalization: { type: 'SCALE' },
    },
  },
  python: {
    '@type': 'PYTHON',
    pythonConfig: { pythonCode: CODE, ioInputs: { input: ARRAY }, ioOutputs: { output: ARRAY } },
  },
  tensorflow: secondModel('TENSORFLOW', 'model.pb'),
  nd4jtensorflow: secondModel('ND4JTENSORFLOW', 'model.pb'),
  onnx: secondModel('ONNX', 'model.onnx'),
  dl4j: secondModel('DEEPLEARNING4J', 'model.zip'),
  keras: secondModel('KERAS', 'model.h5'),
  samediff: { '@type': 'SAMEDIFF', modelUri: 'model.fb', outputNames: ['output'] },
  classifier_output: { '@type': 'CLASSIFIER_OUTPUT', inputName: 'output', labels: ['first', 'second'] },
  regression_output: { '@type': 'REGRESSION_OUTPUT', inputName: 'output', names: { value: 0 } },
  logging: { '@type': 'LOGGING', logLevel: 'INFO', log: 'KEYS' },
};

function stepsOf(list: string, known: Record<string, object>): object[] {
  return list.split(',').map((given) => {
    const name = given.trim().toLowerCase();
    if (Object.hasOwn(known, name)) return known[name] as object;
    throw failure('invalid-options', `There is no step "${given.trim()}".`, suggest(name, Object.keys(known), 'steps'));
  });
}

function templateOf({ types, pipeline, protocol = 'http' }: ConfigFlags): object {
  if (types !== undefined)
    return {
      servingConfig: { httpPort: 0, listenHost: 'localhost', outputDataFormat: 'JSON' },
      steps: stepsOf(types, FIRST),
    };
  if (pipeline === undefined)
    throw failure('invalid-options', 'No steps are named.', 'Give --pipeline, or for the first generation --types.');
  if (!/^(http|grpc)$/i.test(protocol))
    throw failure('invalid-options', `The protocol "${protocol}" is not served.`, 'Give http or grpc.');
  return {
    host: 'localhost',
    port: 0,
    protocol: protocol.toUpperCase(),
    pipeline: { steps: stepsOf(pipeline, SECOND) },
  };
}

export async function config(flags: ConfigFlags): Promise<void> {
  const { yaml, minified, output } = flags;
  const template = templateOf(flags);
  const text = yaml
    ? stringify(template, { aliasDuplicateObjects: false })
    : `${JSON.stringify(template, null, minified ? 0 : 2)}\n`;
  if (output === undefined) process.stdout.write(text);
  else await writeUserFile(output, text);
}

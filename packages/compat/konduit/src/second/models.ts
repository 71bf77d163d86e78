import { nonEmpty } from '../builder';
import { anything, text, words } from '../section';
import { ofType, replacing, stepType } from './flow';

const KEYS = { modelUri: text, inputNames: words, outputNames: words, loaderClass: text, constants: anything };

export const model = stepType(KEYS, async (step, { type, flow, tracker, add, addModel }) => {
  const [inputs, outputs] = [nonEmpty(step.value.inputNames), nonEmpty(step.value.outputNames)];
  const isDl4j = type === 'DEEPLEARNING4J';
  const settings = type.endsWith('TENSORFLOW')
    ? { graph: { feeds: inputs, fetches: outputs } }
    : { SAMEDIFF: { graph: { fetches: outputs } }, DEEPLEARNING4J: { normaliser: 'notice' as const } }[type];
  if (step.has('loaderClass') && step.has('modelUri'))
    step.notice('loaderClass', 'This is a Java class, and is not run.', "The model's file is read as it is.");
  if (Object.keys(step.value.constants ?? {}).length > 0)
    step.fault(
      'constants',
      'Constant inputs are not supported.',
      'Send them with the request, or freeze them into the graph.',
    );
  const name = await addModel(step.need('modelUri', "the model's file"), step.at('modelUri'), settings);

  // A model's only input takes the only tensor, whatever its name.
  const isOnly = inputs?.length === 1 && flow.made.size === 1 && [...flow.made.values()][0] === 'tensor';
  if (!inputs) tracker.readAny(flow, 'input', 'tensor');
  else if (!isOnly) for (const key of inputs) tracker.read(flow, key, 'tensor', step.at('inputNames'));
  const options = {
    model: name,
    format: isDl4j && !tracker.builder.isReplaced(name) ? 'DL4J' : undefined,
    inputs,
    outputs,
    byPosition: isDl4j || type === 'KERAS' || undefined,
  };
  const data = `${add({ use: 'konduit.runData', with: options, in: { data: flow.data } })}.data`;
  return replacing(flow, data, outputs && ofType(outputs, 'tensor'));
});

import { failure, type ModelInfo, type Port, type Tensor } from '@inferloom/core';
import { sigmoid } from '@inferloom/graph/tensor/map';
import { softmax } from '@inferloom/graph/tensor/reduce';
import { checkLabelCount, type Labels } from '@inferloom/tensors/labels';
import {
  aroundCentre,
  type Candidate,
  type Corners,
  checkOneImage,
  rowsOf,
  toDetections,
  wrongShape,
} from '../boxes/detections';
import { type Decoder, type DetectOptions, USUAL } from './decoder';
import { boxesAndScores, outputNamed } from './ports';

type Scored = Omit<Candidate, 'corners'>;

export function detrPorts(model: ModelInfo): { boxes: Port; scores: Port } | undefined {
  const [boxes, scores] = [outputNamed(model, /^pred_boxes$/), outputNamed(model, /^(pred_)?logits$/)];
  return boxes && scores && { boxes, scores };
}

/** Each query gives a box, as its centre and size in shares of the image, and a logit for each class. */
export function detrDecoder(model: ModelInfo, given: DetectOptions, labels: Labels): Decoder | undefined {
  const ports = detrPorts(model) ?? boxesAndScores(model);
  if (!ports) return undefined;
  const { minScore = USUAL.minScore, limit = USUAL.limit, maxOverlap = 1, normalised = true, acrossClasses } = given;
  if (given.activation === 'none' || !(given.activation ?? labels)) {
    const reason = `The model "${model.name}" has no labels to show whether its last logit stands for "no object".`;
    const remedy =
      'Give it "labels", or set "activation": softmax for DETR and YOLOS, sigmoid for later ones such as RT-DETR.';
    throw failure('invalid-config', reason, remedy);
  }
  return {
    outputs: [ports.boxes.name, ports.scores.name],
    decode(outputs, placement) {
      const [boxes, logits] = [outputs[ports.boxes.name], outputs[ports.scores.name]] as [Tensor, Tensor];
      checkOneImage('boxes', boxes);
      const [places, rows] = [rowsOf(boxes), rowsOf(logits)];
      if (boxes.shape.at(-1) !== 4 || places.length !== rows.length)
        throw wrongShape('boxes', boxes, `[1,${rows.length},4]`, 'Check "format".');
      const width = logits.shape.at(-1) as number;
      const isSoftmax = given.activation ? given.activation === 'softmax' : labels?.length !== width;
      checkLabelCount(labels, isSoftmax ? width - 1 : width);
      const candidates = rows.flatMap((row, query) => {
        const corners = aroundCentre(...([...(places[query] as Float32Array)] as Corners));
        return (isSoftmax ? [bestClass(row)] : everyClass(row))
          .filter(({ score }) => score >= minScore)
          .map((scored) => ({ ...scored, corners }));
      });
      return toDetections(candidates, placement, { maxOverlap, acrossClasses, limit, normalised, labels });
    },
  };
}

/** The last logit is that of "no object". */
function bestClass(logits: Float32Array): Scored {
  const scores = softmax(logits).subarray(0, -1);
  const score = scores.reduce((best, each) => Math.max(best, each), 0);
  return { score, class: scores.indexOf(score) };
}

const everyClass = (logits: Float32Array): Scored[] =>
  Array.from(logits, (logit, index) => ({ score: sigmoid(logit), class: index }));

import { collect, wholeNumber } from '@inferloom/command/flags';
import type { Missing } from '@inferloom/train/batch';
import type { TrainSettings } from '@inferloom/train/settings';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { addReadingFlags, formatFlag, type TableFlags } from '../flags';

export type ReadingFlags = Pick<TableFlags, 'from' | 'header' | 'delimiter' | 'decimal' | 'encoding'>;

export interface ColumnFlags {
  label: string;
  columns?: string[];
  ignore?: string[];
  categories?: string[];
  missing?: Missing;
}

export interface TrainFlags extends ReadingFlags, ColumnFlags, TrainSettings {
  output: string;
  json?: boolean;
}

/** The trainer checks the range. */
function number(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Write a number.');
}

const missing = (text: string): Missing => (text === 'mean' ? text : number(text));

const layers = (text: string): number[] =>
  ['', 'none'].includes(text) ? [] : text.split(',').map((each) => wholeNumber(each.trim()));

function classWeights(text: string, earlier: TrainSettings['classWeights']): TrainSettings['classWeights'] {
  if (text === 'balanced') return text;
  // At the last sign, since a label may be "<=50K".
  const [, label, weight] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
  if (!label || !weight) throw new InvalidArgumentError('Write "balanced", or a label, then "=", then its weight.');
  return { ...(earlier === 'balanced' ? {} : earlier), [label]: number(weight) };
}

export function addTrainCommand(program: Command): Command {
  const command = program
    .command('train')
    .description('Train a dense network on a table, and write it as ONNX.')
    .argument('<table>', 'a .csv, .tsv, .jsonl or .npy file; - is stdin')
    .requiredOption('--label <COLUMN>', 'the column to predict')
    .requiredOption('-o, --output <FILE>', 'the ONNX file to write')
    .addOption(
      new Option('--task <TASK>', 'classes or numbers (default: by the labels)').choices([
        'classification',
        'regression',
      ]),
    )
    .option('--json', 'print the report as JSON')
    .optionsGroup('Columns:')
    .option('--columns <A,B…>', 'the features (default: all other columns, except for ids and dates)', collect)
    .option('--ignore <A,B…>', 'columns to leave out', collect)
    .option('--categories <A,B…>', 'columns of categories that look like numbers', collect)
    .option('--max-categories <N>', 'the most categories that a column keeps (default: 256)', wholeNumber)
    .option('--missing <VALUE>', 'what an empty cell stands for in a column of numbers: "mean", or a number', missing)
    .optionsGroup('The network:')
    .option('--hidden <N,N…>', 'the units of each hidden layer, or "none" (default: 128)', layers)
    .addOption(
      new Option('--activation <NAME>', 'of the hidden layers (default: relu)').choices(['relu', 'tanh', 'sigmoid']),
    )
    .option('--dropout <SHARE>', 'the share of hidden units that each row drops (default: 0)', number)
    .optionsGroup('Training:')
    .option('--epochs <N>', 'the most passes over the rows (default: 200, or more for a small table)', wholeNumber)
    .option('--patience <N>', 'stop after so many epochs without a better loss; 0 never stops early', number)
    .option('--validation <SHARE>', 'the share of the rows to hold out (default: about 0.1)', number)
    .option('--class-weights <LABEL=WEIGHT>', 'the weight of a class (repeatable), or "balanced"', classWeights)
    .option('--batch-size <N>', 'the rows in a step (default: 32 to 256, by the number of rows)', wholeNumber)
    .option('--learning-rate <RATE>', "Adam's first learning rate (default: 0.003)", number)
    .option('--beta1 <BETA>', "the decay of Adam's mean gradient (default: 0.9)", number)
    .option('--beta2 <BETA>', 'the decay of its mean squared gradient (default: 0.999)', number)
    .option('--epsilon <NUMBER>', "Adam's epsilon (default: 1e-8)", number)
    .option('--weight-decay <RATE>', 'decoupled, as in AdamW (default: 0.01)', number)
    .option('--seed <N>', 'the same seed gives the same file (default: 0)', number)
    .optionsGroup('Reading:')
    .addOption(formatFlag());
  return addReadingFlags(command);
}

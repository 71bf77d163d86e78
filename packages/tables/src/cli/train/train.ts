import { setImmediate } from 'node:timers/promises';
import { createBar } from '@inferloom/command/progress';
import { print, printNotices } from '@inferloom/command/terminal';
import { enableRelaxedSimd } from '@inferloom/compiler/node/relaxed-simd';
import { failure, InferloomError, locate } from '@inferloom/core';
import type { Batch } from '@inferloom/train/batch';
import { fit } from '@inferloom/train/fit';
import type { Trained } from '@inferloom/train/report';
import { checkSettings, SETTINGS, type TrainSettings } from '@inferloom/train/settings';
import type { SingleBar } from 'cli-progress';
import { formatOf } from '../flags';
import { openDestination } from '../write/destination';
import { withFlagNames } from './flag-names';
import type { TrainFlags } from './flags';
import { readBatch } from './read';
import { describeMetrics, describeTrained } from './report';

export async function trainTable(path: string, flags: TrainFlags): Promise<void> {
  const { output } = flags;
  const given = Object.entries(flags).filter(([name]) => name in SETTINGS);
  const settings = await withFlagNames(() => checkSettings(Object.fromEntries(given)));
  if (output === '-' || formatOf(output))
    throw failure('invalid-options', `A model cannot be written as ${output}.`, 'Name an .onnx file.');
  // First, so that a bad path costs no training.
  const destination = await openDestination(output, [path]);
  const bar = createBar('{status}');
  bar.start(1, 0, { status: 'reading' });
  try {
    const onRows = (count: number): void => bar.update(0, { status: `reading: ${count} rows` });
    const { batch, notices } = await readBatch(path, flags, onRows);
    const trained = await withFlagNames(() => fitWithBar(batch, settings, bar));
    bar.stop();
    await destination.write(trained.model);
    await destination.commit();
    notices.push(...trained.notices);
    printNotices(notices);
    const { model, ...report } = trained;
    if (flags.json) console.log(JSON.stringify({ output, bytes: model.length, ...report, notices }));
    else print(...describeTrained(output, batch.label.name, trained));
  } catch (thrown) {
    bar.stop();
    const isOfTable = thrown instanceof InferloomError && thrown.code === 'invalid-input';
    throw isOfTable ? locate(thrown, { file: path === '-' ? 'stdin' : path }, thrown.code, '') : thrown;
  }
}

async function fitWithBar(batch: Batch, settings: TrainSettings, bar: SingleBar): Promise<Trained> {
  enableRelaxedSimd();
  const fitting = fit(batch, settings);
  for (let step = fitting.next(); ; step = fitting.next()) {
    if (step.done) return step.value;
    const { epoch, epochs, fraction, loss, heldOut } = step.value;
    const results = heldOut ? `; held out: ${describeMetrics(heldOut)}` : '';
    const status = `epoch ${epoch} of up to ${epochs}, loss ${loss.toFixed(4)}${results}`;
    bar.update((epoch - 1 + fraction) / epochs, { status });
    // Lets the bar draw, and Ctrl-C be heard.
    await setImmediate();
  }
}

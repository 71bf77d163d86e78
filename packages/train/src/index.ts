// The trainer's parts. All that passes between them is JSON or a Float32Array, so that a cluster can call each where
// its rows are. `fit` in fit.ts calls them in this order for rows that are in one place:
//
//   summary  = batches.map(summarise).reduce(mergeSummaries)
//   settings = settingsOf(options, summary.rows)
//   encoding = encodingOf(summary, settings)
//   examples = encode(encoding, batch)
//   trainer  = createTrainer(encoding, settings)
//   state    = initialState(encoding, settings), stopping = startStopping(settings)
//   until stopping.isDone:
//     state    = trainer.train(state, examples, shuffled(rows, seed), { seed, learningRate: stopping.learningRate }).state
//     stopping = judgeEpoch(stopping, meanLoss(trainer.evaluate(state.weights, examples, heldOut)), settings)
//     if (stopping.isBest) best = state.weights
//   bytes    = toOnnx(encoding, settings, best)
export * from './batch';
export * from './encode';
export * from './encoding';
export * from './metrics';
export * from './network';
export * from './random';
export * from './settings';
export * from './stopping';
export * from './summary';
export type { Target, Task } from './target';
export * from './to-onnx';
export * from './trainer';

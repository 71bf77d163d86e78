'use client';

// `inferloom/react`.
export { type PipelineState, usePipeline } from './use-pipeline';
export { type StreamState, useStream } from './use-stream';

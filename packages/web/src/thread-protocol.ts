/** A worker's request for a thread, which comes with the port that the thread is to answer on. */
export interface ThreadNotice {
  notice: 'thread';
  /** ONNX Runtime's script, for one of its threads. Without it, the thread helps the compiler. */
  script?: string;
}

export const THREAD_FAILED = 'A helper thread did not start. Its script needs the same headers as the worker';

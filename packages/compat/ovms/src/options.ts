/** The options of `createPipeline` that only an OVMS config takes. */
export interface OvmsOptions {
  /** For an OVMS config with several pipelines or models: the one to run. */
  pipeline?: string;
  /** For an OVMS config: a run in which a node makes no shards rejects with `no-content`, as OVMS aborts it. */
  abortOnZeroShards?: boolean;
}

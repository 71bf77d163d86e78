// For the code that a command imports when it runs. Code that loads at every start imports single files, to stay quick.
export * from './access';
export * from './batch';
export * from './bind-inputs';
export * from './flags';
export * from './list-inputs';
export type * from './pack';
export * from './progress';
export * from './server-flags';
export type * from './shell';
export * from './table';
export * from './terminal';
export * from './videos';

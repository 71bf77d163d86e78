/** Starts the reason of a `device-lost` error whose cause a new device would meet again. */
export const GPU_REFUSED = 'The GPU refused some work';

/** The daemon passes this as Hono's `env`. It saves each request an `AbortSignal` and a `Headers`. */
export abstract class HttpConnection {
  /** Calls back when the response has been sent, or the connection has closed. */
  abstract onClose(listener: () => void): void;
  abstract destroy(): void;
}

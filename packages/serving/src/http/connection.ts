/** The command's listener gives the app this as its `env`. It spares each request a signal and a `Headers`. */
export abstract class OwnHost {
  /** Calls back when the answer has gone out, or the connection has closed. */
  abstract onClose(listener: () => void): void;
  /** Ends the connection at once. */
  abstract cut(): void;
}

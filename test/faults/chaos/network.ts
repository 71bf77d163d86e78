import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';

/** A long body would otherwise draw nearly every moment to itself. */
const MOMENTS_A_MESSAGE = 3;

interface Line {
  client: Socket;
  upstream: Socket;
  isFragile: boolean;
  /** It has swallowed a part of a request or of an answer. */
  isWaiting: boolean;
}

/**
 * TCP proxies on loopback that fail together. `cut` closes every connection and `reset` resets it, new ones too, until
 * `mend`. `blip` resets only those that are open, and `stall` swallows whatever is sent.
 */
export class Network {
  /** Asked at each piece of traffic. If it says so, that piece is cut short and `onStrike` is called. */
  isMoment = () => false;
  onStrike = () => {};
  state: 'up' | 'cut' | 'reset' | 'stall' = 'up';
  readonly #servers: Server[] = [];
  readonly #lines = new Set<Line>();

  /** Gives the origin of a proxy to this one. One that is not `isFragile` never stalls. */
  async route(origin: () => string | undefined, isFragile = true) {
    const server = createServer({ noDelay: true }, (client) => {
      if (!origin()) return void client.destroy();
      const upstream = connect({ port: Number(new URL(origin()).port), host: '127.0.0.1', noDelay: true });
      this.#join({ client, upstream, isFragile, isWaiting: false });
    });
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  #join(line: Line) {
    const { client, upstream } = line;
    this.#lines.add(line);
    client.on('close', () => this.#lines.delete(line) && upstream.destroy());
    upstream.on('close', (hadError) => this.#isStalled(line) || (hadError ? client.destroy() : client.end()));
    let [speaker, pieces] = [client, 0];
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from.on('error', () => {});
      from.on('data', (piece) => {
        [speaker, pieces] = [from, speaker === from ? pieces + 1 : 1];
        let passed = 0;
        if (this.state === 'up' && pieces <= MOMENTS_A_MESSAGE && this.isMoment()) {
          passed = piece.length >> 1;
          to.write(piece.subarray(0, passed));
          this.onStrike();
        }
        if (this.#isStalled(line)) line.isWaiting = true;
        else if (to.writable) to.write(piece.subarray(passed));
      });
    }
    if (this.state === 'cut' || this.state === 'reset') this.#break(line, this.state);
  }

  #isStalled = ({ isFragile }: Line) => isFragile && this.state === 'stall';

  #break({ client, upstream }: Line, manner: string) {
    for (const socket of [client, upstream]) manner === 'cut' ? socket.destroy() : socket.resetAndDestroy();
  }

  fail(manner: 'cut' | 'reset' | 'blip' | 'stall') {
    if (manner !== 'blip') this.state = manner;
    if (manner !== 'stall') for (const line of this.#lines) this.#break(line, manner);
  }

  hangUpOn(origin: string) {
    for (const line of this.#lines)
      if (line.client.localPort === Number(new URL(origin).port)) this.#break(line, 'cut');
  }

  mend() {
    // The far end may have closed these unheard.
    for (const line of this.#lines)
      if (this.#isStalled(line) && (line.isWaiting || line.upstream.destroyed)) line.client.destroy();
    this.state = 'up';
  }

  get connections() {
    return this.#lines.size;
  }

  get stalledRequests() {
    return [...this.#lines].filter(({ isWaiting }) => isWaiting).length;
  }

  close() {
    this.fail('cut');
    for (const server of this.#servers) server.close();
  }
}

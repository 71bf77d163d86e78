import { failure } from '@inferloom/core/errors';

/** Who sent a request. */
export interface Client {
  isAdmin: boolean;
  /** What a rate limit counts against: the token's place in the list, or else the address. It holds no secret. */
  key: string;
}

/** What a request says of its sender. */
export interface Credentials {
  authorization?: string;
  /** The peer's IP address, where the host tells it. */
  address?: string;
}

/** Compares in constant time. */
function isSame(given: string, token: string): boolean {
  let difference = given.length ^ token.length;
  for (let i = 0; i < given.length; i++) difference |= given.charCodeAt(i) ^ token.charCodeAt(i % token.length);
  return difference === 0;
}

/** One IPv6 host has a whole /64 to choose its address from. */
function networkOf(address: string): string {
  if (!address.includes(':') || address.includes('.')) return address;
  const [head = [], tail = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
  const zeros = Array(Math.max(0, 8 - head.length - tail.length)).fill('0');
  return [...head, ...zeros, ...tail].slice(0, 4).join(':');
}

/** A server's bearer tokens. Admin tokens alone leave its other routes open. */
export class Tokens {
  readonly #ordinary: readonly string[];
  readonly #admin: readonly string[];

  constructor(ordinary: readonly string[] = [], admin: readonly string[] = []) {
    if ([...ordinary, ...admin].some((token) => !/^[\x21-\x7e]+$/.test(token))) {
      const reason = 'A token is empty, or has a space or a character that a header cannot hold.';
      throw failure('invalid-options', reason, 'Make one with "openssl rand -hex 32".');
    }
    if (admin.some((token) => ordinary.includes(token))) {
      const reason = 'An admin token is also an ordinary token, which pages may hold.';
      throw failure('invalid-options', reason, 'List it only as an admin token: those may do all that others may.');
    }
    this.#ordinary = ordinary;
    this.#admin = admin;
  }

  /** Throws unless the sender may use the route. */
  check({ authorization, address = '' }: Credentials, needsAdmin: boolean): Client {
    const given = /^bearer +(\S+)$/i.exec(authorization?.trim() ?? '')?.[1];
    const placeIn = (tokens: readonly string[]): number => (given ? tokens.findIndex((t) => isSame(given, t)) : -1);
    if (placeIn(this.#admin) >= 0) return { isAdmin: true, key: 'admin' };
    if (needsAdmin) {
      const remedy = 'Send "Authorization: Bearer TOKEN", with one of the server\'s INFERLOOM_ADMIN_TOKENS.';
      throw failure('forbidden', 'This needs an admin token.', remedy);
    }
    if (this.#ordinary.length === 0) return { isAdmin: false, key: networkOf(address) };
    const place = placeIn(this.#ordinary);
    if (place >= 0) return { isAdmin: false, key: `token ${place}` };
    const reason = given ? 'The token is not accepted.' : 'The server needs a token.';
    throw failure('unauthorised', reason, 'Send "Authorization: Bearer TOKEN"; in a page, give "server.token".');
  }
}

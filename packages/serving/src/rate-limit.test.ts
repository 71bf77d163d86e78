import { expect, test } from 'vitest';
import { RateLimit } from './rate-limit';
import { Tokens } from './tokens';

test("a client may spend ten seconds' worth at once, and then keeps to the rate", () => {
  const limit = new RateLimit(5);
  expect(limit.waitMs('a', 50, 0)).toBe(0);
  limit.spend('a', 50, 0);
  expect([limit.waitMs('a', 1, 0), limit.waitMs('a', 10, 500), limit.waitMs('a', 10, 2000)]).toEqual([200, 1500, 0]);
  expect(limit.waitMs('b', 50, 0)).toBe(0);
});

test('a request larger than the bucket passes when that is full, and is paid for in whole', () => {
  const limit = new RateLimit(5);
  limit.spend('a', 1, 0);
  expect([limit.waitMs('a', 500, 0), limit.waitMs('a', 500, 200)]).toEqual([200, 0]);
  limit.spend('a', 500, 200);
  expect(limit.waitMs('a', 50, 200)).toBe(100_000);
});

test('it remembers the last 10,000 clients', () => {
  const limit = new RateLimit(1);
  for (let client = 0; client <= 10_000; client++) limit.spend(String(client), 10, 0);
  expect([limit.waitMs('0', 1, 0), limit.waitMs('1', 1, 0)]).toEqual([0, 1000]);
});

test('with no tokens a client is its address, or its IPv6 network, whatever token it makes up', () => {
  const keyOf = (address, authorization?) => new Tokens([], ['admin']).check({ address, authorization }, false).key;
  expect(keyOf('192.0.2.1', 'Bearer made-up')).toBe(keyOf('192.0.2.1'));
  expect(keyOf('2001:db8::1:2:3:4')).toBe(keyOf('2001:db8::9'));
  const others = ['192.0.2.1', '::ffff:192.0.2.2', '::ffff:192.0.2.3', '2001:db8::9', '2001:db8::1:2:3:4:5'];
  expect(new Set(others.map((address) => keyOf(address))).size).toBe(5);
});

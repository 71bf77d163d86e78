import { NextResponse } from 'next/server';

/** Sets a strict CSP. Next.js finds the nonce in the request's copy, and gives it to its inline scripts. */
export function proxy(request) {
  // React's own debugging needs eval. inferloom does not.
  const forReact = process.env.NODE_ENV === 'development' ? "'unsafe-eval'" : '';
  const policy = `script-src 'self' 'wasm-unsafe-eval' 'nonce-${crypto.randomUUID()}' ${forReact}; worker-src 'self'`;
  const headers = new Headers(request.headers);
  headers.set('Content-Security-Policy', policy);
  return NextResponse.next({ request: { headers }, headers: { 'Content-Security-Policy': policy } });
}

export const metadata = { title: 'inferloom with Next.js', icons: 'data:,' };

// The CSP's nonce is new for each request, so pages are rendered for each.
export const dynamic = 'force-dynamic';

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}

export const STYLE = /* css */ `
:root { color-scheme: light dark; --line: #8884; --faint: color-mix(in srgb, CanvasText 62%, Canvas); --accent: #3f7ee8; }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 24px auto; padding: 0 16px; overflow-wrap: anywhere; }
h1 { font-size: 24px; margin: 0; }
h2 { font-size: 18px; margin: 28px 0 0; }
h3 { font-size: 15px; margin: 0 0 6px; display: flex; gap: 10px; align-items: baseline; }
h3 span, h3 small { font-weight: normal; color: var(--faint); }
h3 small { margin-left: auto; font-size: 13px; }
h4 { font-size: 13px; margin: 0 0 4px; }
a { color: var(--accent); text-decoration: none; }
nav a { margin-right: 10px; }
article { border: 1px solid var(--line); border-radius: 8px; padding: 12px 16px; margin-top: 12px; }
article:target { border-color: var(--accent); }
.top { display: flex; flex-wrap: wrap; gap: 0 12px; }
.top > :last-child { flex: 1 1 500px; }
table { width: 100%; border-collapse: collapse; white-space: nowrap; }
td { padding: 1px 14px 1px 0; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { width: 100%; padding: 0; }
.bar i { display: block; height: 10px; min-width: 2px; border-radius: 2px; background: var(--accent); }
.items, .calls { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 360px), 1fr)); gap: 8px 16px; }
.range { display: inline-block; }
.call { border-left: 3px solid var(--accent); padding-left: 10px; margin-bottom: 6px; }
dl, .options { font: 12px/1.6 ui-monospace, monospace; margin: 0; }
dl { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); gap: 2px 12px; }
dd { margin: 0; }
.options { margin-bottom: 8px; }
.faint, .options, dt, summary { color: var(--faint); }
summary { cursor: pointer; font-size: 12px; }
.pictures { display: flex; flex-wrap: wrap; gap: 6px; margin: 4px 0; }
.picture { max-width: 100%; background-size: 100% 100%; image-rendering: pixelated; outline: 1px solid var(--line); }
.channels { margin: 0; padding: 0; list-style-position: inside; }
.c0::marker { color: #e5484d; }
.c1::marker { color: #30a46c; }
.c2::marker { color: var(--accent); }
li::marker { font-weight: bold; }
mark, .problem { background: #e5484d26; color: inherit; border-radius: 4px; padding: 1px 6px; }
mark { font-weight: bold; color: #e5484d; }
.problem { border-left: 3px solid #e5484d; padding: 6px 10px; white-space: pre-wrap; }
`;

const [LABELS, BARS, ROW, TOP] = [460, 420, 18, 52];
const [MET, MISSED, INK] = ['#2a7ab0', '#d9822b', '#222'];

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** An SVG with a bar for each target's ratio, and a tick at what it must reach. */
export function drawChart(all: { what: string; ratio: number; goal: number }[]): string {
  const targets = all.filter(({ ratio }) => Number.isFinite(ratio));
  const most = Math.ceil(Math.max(...targets.flatMap(({ ratio, goal }) => [ratio, goal])));
  const xOf = (ratio: number): number => Math.round(LABELS + (BARS * ratio) / most);
  const [width, bottom] = [LABELS + BARS + 60, TOP + ROW * targets.length];
  const grid = Array.from({ length: most + 1 }, (_, ratio) => [
    `<path d="M${xOf(ratio)} ${TOP - 4}V${bottom}" stroke="#ddd"/>`,
    `<text x="${xOf(ratio)}" y="${TOP - 8}" text-anchor="middle">${ratio}×</text>`,
  ]);
  const bars = targets.map(({ what, ratio, goal }, index) => {
    const y = TOP + ROW * index;
    return [
      `<text x="${LABELS - 8}" y="${y + 12}" text-anchor="end">${escaped(what)}</text>`,
      `<rect x="${LABELS}" y="${y + 3}" width="${xOf(ratio) - LABELS}" height="11" fill="${ratio >= goal ? MET : MISSED}"/>`,
      `<path d="M${xOf(goal)} ${y + 1}v15" stroke="${INK}" stroke-width="2"/>`,
      `<text x="${xOf(Math.max(ratio, goal)) + 6}" y="${y + 12}">${(Math.floor(ratio * 10) / 10).toFixed(1)}×</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 12}" font-family="sans-serif" font-size="12" fill="${INK}">`,
    '<title>Each target, and how many times better than its rival inferloom is</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    '<text x="12" y="20" font-size="14">Times better than the rival. A tick marks the target, and an orange bar falls short of it.</text>',
    ...grid.flat(),
    ...bars.flat(),
    '</svg>\n',
  ].join('\n');
}

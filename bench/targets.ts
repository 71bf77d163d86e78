const ORT = 'inferloom on onnxruntime-web';

/** Each target with what was measured. `ratio` is how many times better than its rival, and `goal` what it must reach. */
export function judge({ networks, frames, starts, downloads }) {
  const named = (rows, wanted) => rows.find(({ name }) => name === wanted);
  const faster = (what, rival, ours, theirs, goal, unit = 'ms') => ({
    what,
    goal,
    ratio: theirs / ours,
    ours: `${ours.toFixed(ours < 100 ? 1 : 0)} ${unit}`,
    rival: `${rival}: ${theirs.toFixed(theirs < 100 ? 1 : 0)} ${unit}`,
  });
  const ofNetwork = ({ network, setting, ms, peerFloatMs, peerInt8Ms }) => {
    const isPlain = setting.includes('plain');
    const goal = isPlain ? 1 : network.includes('YuNet') || peerInt8Ms ? 2.5 : 1.8;
    const what = `${network}, ${setting}`;
    return [
      faster(what, 'onnxruntime-web in float', ms, peerFloatMs, goal),
      ...(peerInt8Ms && !isPlain
        ? [faster(`${what}, against int8`, 'onnxruntime-web in int8', ms, peerInt8Ms, 1)]
        : []),
    ];
  };
  const fastest = (rows) => rows.toSorted((a, b) => a.ms - b.ms)[0];
  const [frame, start, startOnOrt] = [named(frames, 'inferloom'), named(starts, 'inferloom'), named(starts, ORT)];
  const framePeer = fastest(frames.filter(({ isOurs, faces }) => !isOurs && faces >= 3));
  const startPeer = fastest(starts.filter(({ name }) => !name.startsWith('inferloom')));
  const [plain, plainOnOrt] = ['inferloom, plain SIMD, not isolated', `${ORT}, not isolated`].map((name) =>
    named(frames, name),
  );
  return [
    ...networks.flatMap(ofNetwork),
    faster('A frame with three faces', framePeer.name, frame.ms, framePeer.ms, 8),
    faster('That frame, plain SIMD, not isolated', 'onnxruntime-web', plain.ms, plainOnOrt.ms, 1),
    ...downloads.map(({ way, bytes, budget }) =>
      faster(`Download, ${way}`, 'The budget', bytes / 1000, budget / 1000, 1, 'kB'),
    ),
    faster('First result', 'onnxruntime-web', start.ms, startOnOrt.ms, 4),
    faster('First result, against the peers', startPeer.name, start.ms, startPeer.ms, 1),
    faster('Peak memory', 'onnxruntime-web', start.megabytes, startOnOrt.megabytes, 1, 'MB'),
  ];
}

export function targetTable(targets) {
  return [
    ['What', 'inferloom', 'Against', 'Times better', 'Target', 'Met'],
    targets.map(({ what, ours, rival, ratio, goal }) => [
      what,
      ours,
      rival,
      (Math.floor(ratio * 100) / 100).toFixed(2),
      goal,
      Number.isNaN(ratio) ? 'Not measured' : ratio >= goal ? 'Yes' : '**No**',
    ]),
  ];
}

// The same import on the server is the Node runtime. POST a photo here.
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';

let loading;

export async function POST(request) {
  loading ??= createPipeline(faces());
  const found = await (await loading).run({ image: await request.blob() });
  return Response.json(found.faces.map(({ box }) => box));
}

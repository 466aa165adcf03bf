// Puts a picture together from its file and those that it is drawn on, as patches.py does.

const LONGEST_CHAIN = 300;
const KEPT_PICTURES = 8;
const drawn = new Map(); // the last few canvases by name, as the next picture is mostly drawn on one of them

/** A data URL of the picture, shrunk to about that width if one is given. Rejects if a file is damaged. */
async function pictureAddress({ frame }, width) {
  if (frame.endsWith(".png")) return `data:image/png;base64,${btoa(await readFile(frame))}`;
  const picture = await assemble(frame);
  return copyOf(picture, Math.min(1, (width ?? Infinity) / picture.width)).toDataURL();
}

async function assemble(name) {
  const chain = [];
  let base = name;
  while (base && !drawn.has(base)) {
    if (chain.length === LONGEST_CHAIN) throw new Error("The picture is drawn on too many others.");
    chain.unshift(await readRecipe(base));
    base = chain[0].base;
  }
  let canvas = base && copyOf(drawn.get(base));
  const images = await Promise.all(chain.map(({ pngs }) => Promise.all(pngs.map(bitmapOf))));
  for (const [at, { parts, move }] of chain.entries()) {
    canvas ||= copyOf(images[at][0]);
    const pen = penOf(canvas);
    if (move) {
      const [x, y, width, height, down] = move;
      pen.drawImage(canvas, x, y, width, height, x, y + down, width, height);
    }
    for (const [number, [x, y]] of parts.entries()) {
      pen.drawImage(images[at][number], x, y);
      images[at][number].close();
    }
  }
  drawn.delete(name);
  drawn.set(name, canvas);
  if (drawn.size > KEPT_PICTURES) drawn.delete(drawn.keys().next().value);
  return canvas;
}

async function readRecipe(name) {
  const content = await readFile(name);
  let at = content.indexOf("\n") + 1;
  const recipe = JSON.parse(content.slice(0, at));
  return { ...recipe, pngs: recipe.parts.map(([, , length]) => content.slice(at, (at += length))) };
}

function bitmapOf(png) {
  const bytes = new Uint8Array(png.length);
  for (let at = 0; at < png.length; at++) bytes[at] = png.charCodeAt(at);
  return createImageBitmap(new Blob([bytes]));
}

const penOf = (canvas) => canvas.getContext("2d", { willReadFrequently: true });

function copyOf(image, scale = 1) {
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const canvas = withAttributes(make("canvas"), { width, height });
  Object.assign(penOf(canvas), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, width, height);
  return canvas;
}

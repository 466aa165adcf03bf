// Finds where two pictures differ.

const RED = 0xff0000ff; // an opaque red pixel, read as one number. It marks a difference
const CELL = 24; // pixels that lie in the same cell, or in neighbouring ones, share an outline
const MOST_OUTLINES = 40;

function pixelsOf(image, width = image.naturalWidth, height = image.naturalHeight) {
  const pen = penOf(withAttributes(make("canvas"), { width, height }));
  pen.drawImage(image, 0, 0);
  return pen.getImageData(0, 0, width, height);
}

/** Returns the smallest area that holds both. An area is [x, y, width, height]. */
function union([x1, y1, width1, height1], [x2, y2, width2, height2]) {
  const [x, y] = [Math.min(x1, x2), Math.min(y1, y2)];
  return [x, y, Math.max(x1 + width1, x2 + width2) - x, Math.max(y1 + height1, y2 + height2) - y];
}

/** Returns an area around each cluster of red pixels, or one around them all if there are many. */
function redAreas({ data, width, height }) {
  const pixels = new Uint32Array(data.buffer);
  const columns = Math.ceil(width / CELL) + 1; // the spare one keeps a row's end from the next one's start
  const cells = new Map();
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (pixels[y * width + x] !== RED) continue;
      const [start, cell] = [x, Math.floor(y / CELL) * columns + Math.floor(x / CELL)];
      while ((x + 1) % CELL && x + 1 < width && pixels[y * width + x + 1] === RED) x++;
      const run = [start, y, x + 1 - start, 1];
      cells.set(cell, union(cells.get(cell) ?? run, run));
    }
  }
  const areas = [];
  for (let [first, area] of cells) {
    const waiting = [first];
    for (const cell of waiting) {
      if (!cells.has(cell)) continue;
      area = union(area, cells.get(cell));
      cells.delete(cell);
      for (const row of [cell - columns, cell, cell + columns]) waiting.push(row - 1, row, row + 1);
    }
    areas.push(area);
  }
  return areas.length > MOST_OUTLINES ? [areas.reduce(union)] : areas;
}

/** Draws the later picture in faint grey, with each pixel that differs from the earlier one in red. */
function difference(later, earlier) {
  const [width, height] = [later.naturalWidth, later.naturalHeight];
  const [then, now] = [earlier, later].map((image) => pixelsOf(image, width, height));
  const [was, pixels] = [new Uint32Array(then.data.buffer), new Uint32Array(now.data.buffer)];
  let changed = 0;
  for (let at = 0; at < pixels.length; at++) {
    const pixel = pixels[at];
    const sum = (pixel & 255) + ((pixel >> 8) & 255) + ((pixel >> 16) & 255);
    pixels[at] = pixel === was[at] ? 0xff000000 | ((170 + ((sum / 9) | 0)) * 0x010101) : RED;
    changed += pixel !== was[at];
  }
  const canvas = withAttributes(make("canvas"), { width, height, role: "img", "aria-label": "Difference" });
  penOf(canvas).putImageData(now, 0, 0);
  const resized = earlier.naturalWidth !== width || earlier.naturalHeight !== height;
  const what = changed ? `${counted(changed, "pixel")} changed` : "No pixel changed";
  return {
    image: canvas,
    areas: redAreas(now),
    says: what + (resized ? `, and it was ${earlier.naturalWidth}×${earlier.naturalHeight}` : ""),
  };
}
